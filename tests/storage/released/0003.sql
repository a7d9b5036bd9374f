-- A database as revision 0003 wrote it. Never edit it: add a dump for each released revision.
BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0003');
CREATE TABLE attempts (
	id VARCHAR(32) NOT NULL, 
	person_id VARCHAR(32) NOT NULL, 
	created_at DATETIME NOT NULL, 
	task JSON NOT NULL, 
	result JSON, 
	bundle_name VARCHAR, 
	bundle_fingerprint VARCHAR, topic_overruled_at DATETIME, mock_test_id VARCHAR(32) CONSTRAINT fk_attempts_mock_test_id REFERENCES mock_tests (id), parent_id VARCHAR(32) CONSTRAINT fk_attempts_parent_id REFERENCES attempts (id), 
	CONSTRAINT pk_attempts PRIMARY KEY (id), 
	CONSTRAINT fk_attempts_person_id FOREIGN KEY(person_id) REFERENCES people (id)
);
INSERT INTO "attempts" VALUES('342e0d9ac0104141ab7dfb56fdac5c6a','01eba3dccc12475ebcc5a9ba5b77133b','2026-12-31 12:05:17.013585','{"id": "city-or-country", "part": 3, "title": "City or countryside", "prompts": ["Is it better to live in a big city or in the countryside? Give your opinion, with reasons and examples."], "description": ""}','{"id":"342e0d9ac0104141ab7dfb56fdac5c6a","bundle":"starter-1","part":3,"status":"scored","reason":null,"message":null,"warnings":[],"on_topic":false,"score":3.83,"level":"B2","range":[2.88,4.78],"delivery":5.39,"content":2.27,"contribution":{"baseline":3.0,"delivery":1.2,"content":-0.37},"answers":[{"status":"scored","reason":null,"message":null,"transcript":"I like the city because my friends live there and we often go to the park.","duration":4.84,"silence_ratio":0.0,"words_per_second":3.65,"accuracy":{"score":9.65,"label":"Excellent"},"fluency":{"score":9.79,"label":"Excellent"},"prosody":{"score":9.71,"label":"Excellent"},"words":[{"text":"I","start":0.02,"end":0.16,"score":9.92,"label":"Excellent","issue":null,"phones":[{"phone":"AY","start":0.02,"end":0.16,"score":1.99,"label":"Excellent","heard":null}],"guessed":false},{"text":"like","start":0.16,"end":0.38,"score":9.92,"label":"Excellent","issue":null,"phones":[{"phone":"L","start":0.16,"end":0.24,"score":1.99,"label":"Excellent","heard":null},{"phone":"AY","start":0.24,"end":0.3,"score":1.99,"label":"Excellent","heard":null},{"phone":"K","start":0.3,"end":0.38,"score":1.99,"label":"Excellent","heard":null}],"guessed":false},{"text":"the","start":0.38,"end":0.52,"score":9.92,"label":"Excellent","issue":null,"phones":[{"phone":"DH","start":0.38,"end":0.42,"score":1.98,"label":"Excellent","heard":null},{"phone":"AH","start":0.42,"end":0.52,"score":1.98,"label":"Excellent","heard":null}],"guessed":false},{"text":"city","start":0.52,"end":0.8,"score":9.92,"label":"Excellent","issue":null,"phones":[{"phone":"S","start":0.52,"end":0.6,"score":1.98,"label":"Excellent","heard":null},{"phone":"IH","start":0.6,"end":0.68,"score":1.98,"label":"Excellent","heard":null},{"phone":"T","start":0.68,"end":0.72,"score":1.99,"label":"Excellent","heard":null},{"phone":"IY","start":0.72,"end":0.8,"score":1.99,"label":"Excellent","heard":null}],"guessed":false},{"text":"because","start":0.8,"end":1.32,"score":9.92,"label":"Excellent","issue":null,"phones":[{"phone":"B","start":0.8,"end":0.88,"score":1.99,"label":"Excellent","heard":null},{"phone":"IH","start":0.88,"end":0.96,"score":1.98,"label":"Excellent","heard":null},{"phone":"K","start":0.96,"end":1.04,"score":1.99,"label":"Excellent","heard":null},{"phone":"AO","start":1.04,"end":1.16,"score":1.99,"label":"Excellent","heard":null},{"phone":"Z","start":1.16,"end":1.32,"score":1.98,"label":"Excellent","heard":null}],"guessed":false},{"text":"my","start":1.32,"end":1.5,"score":9.92,"label":"Excellent","issue":null,"phones":[{"phone":"M","start":1.32,"end":1.38,"score":1.99,"label":"Excellent","heard":null},{"phone":"AY","start":1.38,"end":1.5,"score":1.99,"label":"Excellent","heard":null}],"guessed":false},{"text":"friends","start":1.5,"end":1.94,"score":9.92,"label":"Excellent","issue":null,"phones":[{"phone":"F","start":1.5,"end":1.62,"score":1.99,"label":"Excellent","heard":null},{"phone":"R","start":1.62,"end":1.66,"score":1.99,"label":"Excellent","heard":null},{"phone":"EH","start":1.66,"end":1.72,"score":1.99,"label":"Excellent","heard":null},{"phone":"N","start":1.72,"end":1.84,"score":1.99,"label":"Excellent","heard":null},{"phone":"Z","start":1.84,"end":1.94,"score":1.96,"label":"Excellent","heard":null}],"guessed":false},{"text":"live","start":1.94,"end":2.26,"score":9.92,"label":"Excellent","issue":null,"phones":[{"phone":"L","start":1.94,"end":2.02,"score":1.99,"label":"Excellent","heard":null},{"phone":"AY","start":2.02,"end":2.14,"score":1.99,"label":"Excellent","heard":null},{"phone":"V","start":2.14,"end":2.26,"score":1.98,"label":"Excellent","heard":null}],"guessed":false},{"text":"there","start":2.26,"end":2.64,"score":9.92,"label":"Excellent","issue":null,"phones":[{"phone":"DH","start":2.26,"end":2.34,"score":1.98,"label":"Excellent","heard":null},{"phone":"EH","start":2.34,"end":2.42,"score":1.98,"label":"Excellent","heard":null},{"phone":"R","start":2.42,"end":2.64,"score":1.97,"label":"Excellent","heard":null}],"guessed":false},{"text":"and","start":2.76,"end":2.94,"score":9.92,"label":"Excellent","issue":null,"phones":[{"phone":"AH","start":2.76,"end":2.82,"score":1.98,"label":"Excellent","heard":null},{"phone":"N","start":2.82,"end":2.86,"score":1.99,"label":"Excellent","heard":null},{"phone":"D","start":2.86,"end":2.94,"score":1.99,"label":"Excellent","heard":null}],"guessed":false},{"text":"we","start":2.94,"end":3.06,"score":9.92,"label":"Excellent","issue":null,"phones":[{"phone":"W","start":2.94,"end":3.0,"score":1.99,"label":"Excellent","heard":null},{"phone":"IY","start":3.0,"end":3.06,"score":1.98,"label":"Excellent","heard":null}],"guessed":false},{"text":"often","start":3.06,"end":3.44,"score":9.92,"label":"Excellent","issue":null,"phones":[{"phone":"AO","start":3.06,"end":3.2,"score":1.98,"label":"Excellent","heard":null},{"phone":"F","start":3.2,"end":3.32,"score":1.98,"label":"Excellent","heard":null},{"phone":"AH","start":3.32,"end":3.36,"score":1.98,"label":"Excellent","heard":null},{"phone":"N","start":3.36,"end":3.44,"score":1.99,"label":"Excellent","heard":null}],"guessed":false},{"text":"go","start":3.44,"end":3.66,"score":9.92,"label":"Excellent","issue":null,"phones":[{"phone":"G","start":3.44,"end":3.5,"score":1.99,"label":"Excellent","heard":null},{"phone":"OW","start":3.5,"end":3.66,"score":1.98,"label":"Excellent","heard":null}],"guessed":false},{"text":"to","start":3.66,"end":3.86,"score":9.92,"label":"Excellent","issue":null,"phones":[{"phone":"T","start":3.66,"end":3.78,"score":1.99,"label":"Excellent","heard":null},{"phone":"UW","start":3.78,"end":3.86,"score":1.98,"label":"Excellent","heard":null}],"guessed":false},{"text":"the","start":3.86,"end":4.0,"score":9.92,"label":"Excellent","issue":null,"phones":[{"phone":"DH","start":3.86,"end":3.94,"score":1.98,"label":"Excellent","heard":null},{"phone":"AH","start":3.94,"end":4.0,"score":1.98,"label":"Excellent","heard":null}],"guessed":false},{"text":"park.","start":4.0,"end":4.4,"score":9.92,"label":"Excellent","issue":null,"phones":[{"phone":"P","start":4.0,"end":4.1,"score":1.99,"label":"Excellent","heard":null},{"phone":"AA","start":4.1,"end":4.12,"score":1.98,"label":"Excellent","heard":null},{"phone":"R","start":4.12,"end":4.32,"score":1.98,"label":"Excellent","heard":null},{"phone":"K","start":4.38,"end":4.4,"score":1.98,"label":"Excellent","heard":null}],"guessed":false}],"corrections":null}],"feedback":{"rationale":"Your estimated level is B2. How you spoke was stronger than your vocabulary and grammar. Your pronunciation was very clear. You spoke at 219 words a minute and paused for 0% of the time.","source":"composed","tips":[{"text":"You said 16 words. Try to say more. Add an example, starting with \"for example\".","words":[],"phone":null}]}}','starter-1','d4889cf497964274','2026-12-31 12:06:00.000000','baaf25f147504406ad8ff71cde1bf602',NULL);
INSERT INTO "attempts" VALUES('f841a37f26094c359fb3c9eed722bbd8','01eba3dccc12475ebcc5a9ba5b77133b','2026-12-31 23:24:41.821784','{"id": "word", "part": 2, "title": "think", "prompts": ["think"], "picture": null, "description": "", "sound": null}',NULL,NULL,NULL,NULL,NULL,'342e0d9ac0104141ab7dfb56fdac5c6a');
CREATE TABLE jobs (
	attempt_id VARCHAR(32) NOT NULL, 
	state VARCHAR(16) NOT NULL, 
	tries INTEGER NOT NULL, 
	error VARCHAR, 
	queued_at DATETIME NOT NULL, 
	CONSTRAINT pk_jobs PRIMARY KEY (attempt_id), 
	CONSTRAINT fk_jobs_attempt_id FOREIGN KEY(attempt_id) REFERENCES attempts (id)
);
INSERT INTO "jobs" VALUES('342e0d9ac0104141ab7dfb56fdac5c6a','done',1,NULL,'2026-12-31 12:05:17.015435');
INSERT INTO "jobs" VALUES('f841a37f26094c359fb3c9eed722bbd8','waiting',0,NULL,'2026-12-31 23:24:41.822631');
CREATE TABLE mock_tests (
	id VARCHAR(32) NOT NULL, 
	person_id VARCHAR(32) NOT NULL, 
	created_at DATETIME NOT NULL, 
	tasks JSON NOT NULL, 
	CONSTRAINT pk_mock_tests PRIMARY KEY (id), 
	CONSTRAINT fk_mock_tests_person_id FOREIGN KEY(person_id) REFERENCES people (id)
);
INSERT INTO "mock_tests" VALUES('baaf25f147504406ad8ff71cde1bf602','01eba3dccc12475ebcc5a9ba5b77133b','2026-12-31 23:24:41.809056','[{"id": "city-or-country", "part": 3, "title": "City or countryside", "prompts": ["Is it better to live in a big city or in the countryside? Give your opinion, with reasons and examples."], "picture": null, "description": "", "sound": null}]');
CREATE TABLE people (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_people PRIMARY KEY (id)
);
INSERT INTO "people" VALUES('01eba3dccc12475ebcc5a9ba5b77133b','Me','2026-12-31 12:05:13.116159');
CREATE TABLE recordings (
	id VARCHAR(32) NOT NULL, 
	person_id VARCHAR(32) NOT NULL, 
	attempt_id VARCHAR(32), 
	position INTEGER, 
	name VARCHAR NOT NULL, 
	media_type VARCHAR NOT NULL, 
	size INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, slot VARCHAR, meant VARCHAR, 
	CONSTRAINT pk_recordings PRIMARY KEY (id), 
	CONSTRAINT fk_recordings_person_id FOREIGN KEY(person_id) REFERENCES people (id), 
	CONSTRAINT fk_recordings_attempt_id FOREIGN KEY(attempt_id) REFERENCES attempts (id)
);
INSERT INTO "recordings" VALUES('13d6c8a0980242b38e604e4dc4bca8dd','01eba3dccc12475ebcc5a9ba5b77133b','342e0d9ac0104141ab7dfb56fdac5c6a',0,'answer.mp3','audio/mpeg',19953,'2026-12-31 12:05:13.120254',NULL,'I like the city because my friends live there and we often go to the park.');
INSERT INTO "recordings" VALUES('22eccc0836ef4d3f89f2dc6cb51ca3d0','01eba3dccc12475ebcc5a9ba5b77133b','f841a37f26094c359fb3c9eed722bbd8',0,'recording','audio/webm',3,'2026-12-31 23:24:41.811862',NULL,NULL);
INSERT INTO "recordings" VALUES('a37cbf85a5a54248a64721e17c6d1e4f','01eba3dccc12475ebcc5a9ba5b77133b',NULL,0,'recording','audio/webm',3,'2026-12-31 23:24:41.827916','baaf25f147504406ad8ff71cde1bf602/3',NULL);
CREATE INDEX ix_attempts_person_id ON attempts (person_id, created_at);
CREATE INDEX ix_recordings_attempt_id ON recordings (attempt_id);
CREATE INDEX ix_jobs_state ON jobs (state);
CREATE INDEX ix_mock_tests_person_id ON mock_tests (person_id);
CREATE INDEX ix_attempts_mock_test_id ON attempts (mock_test_id);
CREATE INDEX ix_attempts_parent_id ON attempts (parent_id);
CREATE INDEX ix_recordings_slot ON recordings (slot);
COMMIT;

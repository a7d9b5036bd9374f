BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0006');
CREATE TABLE assignments (
	id VARCHAR(32) NOT NULL, 
	class_id VARCHAR(32) NOT NULL, 
	task JSON NOT NULL, 
	due_at DATETIME, 
	max_attempts INTEGER, 
	counts VARCHAR(16) NOT NULL, 
	hidden BOOLEAN NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_assignments PRIMARY KEY (id), 
	CONSTRAINT fk_assignments_class_id FOREIGN KEY(class_id) REFERENCES classes (id)
);
INSERT INTO "assignments" VALUES('2e7199f5986f4fa5b793dc23ee51f040','6f5cb0aa9ea64da5961e91c1926801b6','{"id": "2368c2e6701d4a12abb25626d86ac260", "part": 3, "title": "A talk", "prompts": ["What do you think?"], "picture": "6d1becd657ab478581ffafece9c2b434", "description": "A town.", "sound": null}','2027-01-08 17:00:00.000000',2,'best',0,'2027-01-01 01:18:20.129999');
CREATE TABLE attempts (
	id VARCHAR(32) NOT NULL, 
	person_id VARCHAR(32) NOT NULL, 
	created_at DATETIME NOT NULL, 
	task JSON NOT NULL, 
	result JSON, 
	bundle_name VARCHAR, 
	bundle_fingerprint VARCHAR, topic_overruled_at DATETIME, mock_test_id VARCHAR(32) CONSTRAINT fk_attempts_mock_test_id REFERENCES mock_tests (id), parent_id VARCHAR(32) CONSTRAINT fk_attempts_parent_id REFERENCES attempts (id), first_result JSON, first_fingerprint VARCHAR, 
	CONSTRAINT pk_attempts PRIMARY KEY (id), 
	CONSTRAINT fk_attempts_person_id FOREIGN KEY(person_id) REFERENCES people (id)
);
INSERT INTO "attempts" VALUES('342e0d9ac0104141ab7dfb56fdac5c6a','01eba3dccc12475ebcc5a9ba5b77133b','2026-12-31 12:05:17.013585','{"id": "city-or-country", "part": 3, "title": "City or countryside", "prompts": ["Is it better to live in a big city or in the countryside? Give your opinion, with reasons and examples."], "description": ""}','{"id":"342e0d9ac0104141ab7dfb56fdac5c6a","bundle":"starter-1","part":3,"status":"scored","reason":null,"message":null,"warnings":[],"on_topic":false,"score":3.83,"level":"B2","range":[2.88,4.78],"delivery":5.39,"content":2.27,"contribution":{"baseline":3.0,"delivery":1.2,"content":-0.37},"answers":[{"status":"scored","reason":null,"message":null,"transcript":"I like the city because my friends live there and we often go to the park.","duration":4.84,"silence_ratio":0.0,"words_per_second":3.65,"accuracy":{"score":9.65,"label":"Excellent"},"fluency":{"score":9.79,"label":"Excellent"},"prosody":{"score":9.71,"label":"Excellent"},"words":[{"text":"I","start":0.02,"end":0.16,"score":9.92,"label":"Excellent","issue":null,"phones":[{"phone":"AY","start":0.02,"end":0.16,"score":1.99,"label":"Excellent","heard":null}],"guessed":false},{"text":"like","start":0.16,"end":0.38,"score":9.92,"label":"Excellent","issue":null,"phones":[{"phone":"L","start":0.16,"end":0.24,"score":1.99,"label":"Excellent","heard":null},{"phone":"AY","start":0.24,"end":0.3,"score":1.99,"label":"Excellent","heard":null},{"phone":"K","start":0.3,"end":0.38,"score":1.99,"label":"Excellent","heard":null}],"guessed":false},{"text":"the","start":0.38,"end":0.52,"score":9.92,"label":"Excellent","issue":null,"phones":[{"phone":"DH","start":0.38,"end":0.42,"score":1.98,"label":"Excellent","heard":null},{"phone":"AH","start":0.42,"end":0.52,"score":1.98,"label":"Excellent","heard":null}],"guessed":false},{"text":"city","start":0.52,"end":0.8,"score":9.92,"label":"Excellent","issue":null,"phones":[{"phone":"S","start":0.52,"end":0.6,"score":1.98,"label":"Excellent","heard":null},{"phone":"IH","start":0.6,"end":0.68,"score":1.98,"label":"Excellent","heard":null},{"phone":"T","start":0.68,"end":0.72,"score":1.99,"label":"Excellent","heard":null},{"phone":"IY","start":0.72,"end":0.8,"score":1.99,"label":"Excellent","heard":null}],"guessed":false},{"text":"because","start":0.8,"end":1.32,"score":9.92,"label":"Excellent","issue":null,"phones":[{"phone":"B","start":0.8,"end":0.88,"score":1.99,"label":"Excellent","heard":null},{"phone":"IH","start":0.88,"end":0.96,"score":1.98,"label":"Excellent","heard":null},{"phone":"K","start":0.96,"end":1.04,"score":1.99,"label":"Excellent","heard":null},{"phone":"AO","start":1.04,"end":1.16,"score":1.99,"label":"Excellent","heard":null},{"phone":"Z","start":1.16,"end":1.32,"score":1.98,"label":"Excellent","heard":null}],"guessed":false},{"text":"my","start":1.32,"end":1.5,"score":9.92,"label":"Excellent","issue":null,"phones":[{"phone":"M","start":1.32,"end":1.38,"score":1.99,"label":"Excellent","heard":null},{"phone":"AY","start":1.38,"end":1.5,"score":1.99,"label":"Excellent","heard":null}],"guessed":false},{"text":"friends","start":1.5,"end":1.94,"score":9.92,"label":"Excellent","issue":null,"phones":[{"phone":"F","start":1.5,"end":1.62,"score":1.99,"label":"Excellent","heard":null},{"phone":"R","start":1.62,"end":1.66,"score":1.99,"label":"Excellent","heard":null},{"phone":"EH","start":1.66,"end":1.72,"score":1.99,"label":"Excellent","heard":null},{"phone":"N","start":1.72,"end":1.84,"score":1.99,"label":"Excellent","heard":null},{"phone":"Z","start":1.84,"end":1.94,"score":1.96,"label":"Excellent","heard":null}],"guessed":false},{"text":"live","start":1.94,"end":2.26,"score":9.92,"label":"Excellent","issue":null,"phones":[{"phone":"L","start":1.94,"end":2.02,"score":1.99,"label":"Excellent","heard":null},{"phone":"AY","start":2.02,"end":2.14,"score":1.99,"label":"Excellent","heard":null},{"phone":"V","start":2.14,"end":2.26,"score":1.98,"label":"Excellent","heard":null}],"guessed":false},{"text":"there","start":2.26,"end":2.64,"score":9.92,"label":"Excellent","issue":null,"phones":[{"phone":"DH","start":2.26,"end":2.34,"score":1.98,"label":"Excellent","heard":null},{"phone":"EH","start":2.34,"end":2.42,"score":1.98,"label":"Excellent","heard":null},{"phone":"R","start":2.42,"end":2.64,"score":1.97,"label":"Excellent","heard":null}],"guessed":false},{"text":"and","start":2.76,"end":2.94,"score":9.92,"label":"Excellent","issue":null,"phones":[{"phone":"AH","start":2.76,"end":2.82,"score":1.98,"label":"Excellent","heard":null},{"phone":"N","start":2.82,"end":2.86,"score":1.99,"label":"Excellent","heard":null},{"phone":"D","start":2.86,"end":2.94,"score":1.99,"label":"Excellent","heard":null}],"guessed":false},{"text":"we","start":2.94,"end":3.06,"score":9.92,"label":"Excellent","issue":null,"phones":[{"phone":"W","start":2.94,"end":3.0,"score":1.99,"label":"Excellent","heard":null},{"phone":"IY","start":3.0,"end":3.06,"score":1.98,"label":"Excellent","heard":null}],"guessed":false},{"text":"often","start":3.06,"end":3.44,"score":9.92,"label":"Excellent","issue":null,"phones":[{"phone":"AO","start":3.06,"end":3.2,"score":1.98,"label":"Excellent","heard":null},{"phone":"F","start":3.2,"end":3.32,"score":1.98,"label":"Excellent","heard":null},{"phone":"AH","start":3.32,"end":3.36,"score":1.98,"label":"Excellent","heard":null},{"phone":"N","start":3.36,"end":3.44,"score":1.99,"label":"Excellent","heard":null}],"guessed":false},{"text":"go","start":3.44,"end":3.66,"score":9.92,"label":"Excellent","issue":null,"phones":[{"phone":"G","start":3.44,"end":3.5,"score":1.99,"label":"Excellent","heard":null},{"phone":"OW","start":3.5,"end":3.66,"score":1.98,"label":"Excellent","heard":null}],"guessed":false},{"text":"to","start":3.66,"end":3.86,"score":9.92,"label":"Excellent","issue":null,"phones":[{"phone":"T","start":3.66,"end":3.78,"score":1.99,"label":"Excellent","heard":null},{"phone":"UW","start":3.78,"end":3.86,"score":1.98,"label":"Excellent","heard":null}],"guessed":false},{"text":"the","start":3.86,"end":4.0,"score":9.92,"label":"Excellent","issue":null,"phones":[{"phone":"DH","start":3.86,"end":3.94,"score":1.98,"label":"Excellent","heard":null},{"phone":"AH","start":3.94,"end":4.0,"score":1.98,"label":"Excellent","heard":null}],"guessed":false},{"text":"park.","start":4.0,"end":4.4,"score":9.92,"label":"Excellent","issue":null,"phones":[{"phone":"P","start":4.0,"end":4.1,"score":1.99,"label":"Excellent","heard":null},{"phone":"AA","start":4.1,"end":4.12,"score":1.98,"label":"Excellent","heard":null},{"phone":"R","start":4.12,"end":4.32,"score":1.98,"label":"Excellent","heard":null},{"phone":"K","start":4.38,"end":4.4,"score":1.98,"label":"Excellent","heard":null}],"guessed":false}],"corrections":null}],"feedback":{"rationale":"Your estimated level is B2. How you spoke was stronger than your vocabulary and grammar. Your pronunciation was very clear. You spoke at 219 words a minute and paused for 0% of the time.","source":"composed","tips":[{"text":"You said 16 words. Try to say more. Add an example, starting with \"for example\".","words":[],"phone":null}]}}','starter-1','d4889cf497964274','2026-12-31 12:06:00.000000','baaf25f147504406ad8ff71cde1bf602',NULL,NULL,'d4889cf497964274');
INSERT INTO "attempts" VALUES('f841a37f26094c359fb3c9eed722bbd8','01eba3dccc12475ebcc5a9ba5b77133b','2026-12-31 23:24:41.821784','{"id": "word", "part": 2, "title": "think", "prompts": ["think"], "picture": null, "description": "", "sound": null}',NULL,NULL,NULL,NULL,NULL,'342e0d9ac0104141ab7dfb56fdac5c6a',NULL,NULL);
INSERT INTO "attempts" VALUES('61380b92f3dc4d0baf57e553ec2d4163','4329cddb85d14174a02d38baca4f0672','2027-01-01 01:18:21.803695','{"id": "2368c2e6701d4a12abb25626d86ac260", "part": 3, "title": "A talk", "prompts": ["What do you think?"], "picture": "6d1becd657ab478581ffafece9c2b434", "description": "A town.", "sound": null}','{"id": null, "bundle": "b", "part": 3, "status": "scored", "reason": null, "message": null, "warnings": [], "on_topic": null, "score": 3.5, "level": "B1+", "range": [3.0, 4.0], "delivery": 3.75, "content": 3.25, "contribution": null, "answers": [{"status": "scored", "reason": null, "message": null, "transcript": "I think", "duration": null, "silence_ratio": null, "words_per_second": null, "accuracy": {"score": 8.0, "label": "Good"}, "fluency": {"score": 8.0, "label": "Good"}, "prosody": {"score": 8.0, "label": "Good"}, "percent_correct": null, "words_correct_per_minute": null, "words": [{"text": "I", "start": 0.0, "end": 0.3, "score": 9.5, "label": "Excellent", "issue": null, "phones": [{"phone": "AY", "stress": 1, "start": null, "end": null, "score": 2.0, "label": "Excellent", "heard": null, "dropped": false}], "guessed": false, "heard": null, "misheard": null}, {"text": "think", "start": 1.0, "end": 1.3, "score": 4.0, "label": "Average", "issue": "mispronounced", "phones": [{"phone": "TH", "stress": null, "start": null, "end": null, "score": 0.5, "label": "Bad", "heard": null, "dropped": false}, {"phone": "IH", "stress": 1, "start": null, "end": null, "score": 2.0, "label": "Excellent", "heard": null, "dropped": false}, {"phone": "NG", "stress": null, "start": null, "end": null, "score": 2.0, "label": "Excellent", "heard": null, "dropped": false}, {"phone": "K", "stress": null, "start": null, "end": null, "score": 2.0, "label": "Excellent", "heard": null, "dropped": false}], "guessed": false, "heard": null, "misheard": null}], "pauses": null, "fillers": null, "pitch": null, "corrections": null}], "feedback": {"rationale": null, "source": null, "tips": [{"text": "To move your content towards B2, say more.", "words": [], "phone": null}], "strength": null}}','b','f00d',NULL,NULL,NULL,'{"id": null, "bundle": "b", "part": 3, "status": "scored", "reason": null, "message": null, "warnings": [], "on_topic": null, "score": 3.0, "level": "B1", "range": [2.5, 3.5], "delivery": 3.25, "content": 2.75, "contribution": null, "answers": [{"status": "scored", "reason": null, "message": null, "transcript": "I sink", "duration": null, "silence_ratio": null, "words_per_second": null, "accuracy": {"score": 8.0, "label": "Good"}, "fluency": {"score": 8.0, "label": "Good"}, "prosody": {"score": 8.0, "label": "Good"}, "percent_correct": null, "words_correct_per_minute": null, "words": [{"text": "I", "start": 0.0, "end": 0.3, "score": 9.5, "label": "Excellent", "issue": null, "phones": [{"phone": "AY", "stress": 1, "start": null, "end": null, "score": 2.0, "label": "Excellent", "heard": null, "dropped": false}], "guessed": false, "heard": null, "misheard": null}, {"text": "sink", "start": 1.0, "end": 1.3, "score": 9.5, "label": "Excellent", "issue": null, "phones": [{"phone": "S", "stress": null, "start": null, "end": null, "score": 2.0, "label": "Excellent", "heard": null, "dropped": false}, {"phone": "IH", "stress": 1, "start": null, "end": null, "score": 2.0, "label": "Excellent", "heard": null, "dropped": false}, {"phone": "NG", "stress": null, "start": null, "end": null, "score": 2.0, "label": "Excellent", "heard": null, "dropped": false}, {"phone": "K", "stress": null, "start": null, "end": null, "score": 2.0, "label": "Excellent", "heard": null, "dropped": false}], "guessed": false, "heard": null, "misheard": null}], "pauses": null, "fillers": null, "pitch": null, "corrections": null}], "feedback": {"rationale": null, "source": null, "tips": [{"text": "To move your content towards B2, say more.", "words": [], "phone": null}], "strength": null}}','f00d');
INSERT INTO "attempts" VALUES('b280434deef54fbf8a5d1f3d5130ec71','14dca6f39717418792a017646e6ee354','2027-01-01 05:54:37.006934','{"id": "talk", "part": 3, "title": "A talk", "prompts": ["What do you think?"], "picture": null, "description": "", "sound": null}','{"id": null, "bundle": "b", "part": 3, "status": "scored", "reason": null, "message": null, "warnings": [], "on_topic": null, "score": 3.0, "level": "B1", "range": [2.5, 3.5], "delivery": 3.25, "content": 2.75, "contribution": null, "answers": [{"status": "scored", "reason": null, "message": null, "transcript": "I think", "duration": null, "silence_ratio": null, "words_per_second": null, "accuracy": {"score": 8.0, "label": "Good"}, "fluency": {"score": 8.0, "label": "Good"}, "prosody": {"score": 8.0, "label": "Good"}, "percent_correct": null, "words_correct_per_minute": null, "words": [{"text": "I", "start": 0.0, "end": 0.3, "score": 9.5, "label": "Excellent", "issue": null, "phones": [{"phone": "AY", "stress": 1, "start": null, "end": null, "score": 2.0, "label": "Excellent", "heard": null, "dropped": false}], "guessed": false, "heard": null, "misheard": null}, {"text": "think", "start": 1.0, "end": 1.3, "score": 4.0, "label": "Average", "issue": "mispronounced", "phones": [{"phone": "TH", "stress": null, "start": null, "end": null, "score": 0.5, "label": "Bad", "heard": null, "dropped": false}, {"phone": "IH", "stress": 1, "start": null, "end": null, "score": 2.0, "label": "Excellent", "heard": null, "dropped": false}, {"phone": "NG", "stress": null, "start": null, "end": null, "score": 2.0, "label": "Excellent", "heard": null, "dropped": false}, {"phone": "K", "stress": null, "start": null, "end": null, "score": 2.0, "label": "Excellent", "heard": null, "dropped": false}], "guessed": false, "heard": null, "misheard": null}], "pauses": null, "fillers": null, "pitch": null, "corrections": null}], "feedback": {"rationale": null, "source": null, "tips": [{"text": "To move your content towards B2, say more.", "words": [], "phone": null}], "strength": null}}','b','f00d',NULL,NULL,NULL,NULL,NULL);
CREATE TABLE classes (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR NOT NULL, 
	code VARCHAR, 
	children BOOLEAN NOT NULL, 
	keep_days INTEGER, 
	adjustment JSON, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_classes PRIMARY KEY (id)
);
INSERT INTO "classes" VALUES('6f5cb0aa9ea64da5961e91c1926801b6','7B','ca9ub-gsb45',0,NULL,'{"line": {"scores": [2.0, 4.0], "shifts": [-0.5, -0.5]}, "bundle_fingerprint": "f00d", "ceiling": 4.25, "teacher": "Teacher"}','2027-01-01 01:18:20.090901');
CREATE TABLE edits (
	attempt_id VARCHAR(32) NOT NULL, 
	number INTEGER NOT NULL, 
	teacher_id VARCHAR(32) NOT NULL, 
	teacher_name VARCHAR NOT NULL, 
	at DATETIME NOT NULL, 
	what VARCHAR(16) NOT NULL, 
	detail JSON NOT NULL, 
	replaced JSON, 
	CONSTRAINT pk_edits PRIMARY KEY (attempt_id, number), 
	CONSTRAINT fk_edits_attempt_id FOREIGN KEY(attempt_id) REFERENCES attempts (id)
);
INSERT INTO "edits" VALUES('61380b92f3dc4d0baf57e553ec2d4163',1,'14dca6f39717418792a017646e6ee354','Teacher','2027-01-01 01:18:21.825284','transcript','{"answer": 0, "before": "I sink", "after": "I think", "estimate": "B1"}','{"id": null, "bundle": "b", "part": 3, "status": "scored", "reason": null, "message": null, "warnings": [], "on_topic": null, "score": 3.0, "level": "B1", "range": [2.5, 3.5], "delivery": 3.25, "content": 2.75, "contribution": null, "answers": [{"status": "scored", "reason": null, "message": null, "transcript": "I sink", "duration": null, "silence_ratio": null, "words_per_second": null, "accuracy": {"score": 8.0, "label": "Good"}, "fluency": {"score": 8.0, "label": "Good"}, "prosody": {"score": 8.0, "label": "Good"}, "percent_correct": null, "words_correct_per_minute": null, "words": [{"text": "I", "start": 0.0, "end": 0.3, "score": 9.5, "label": "Excellent", "issue": null, "phones": [{"phone": "AY", "stress": 1, "start": null, "end": null, "score": 2.0, "label": "Excellent", "heard": null, "dropped": false}], "guessed": false, "heard": null, "misheard": null}, {"text": "sink", "start": 1.0, "end": 1.3, "score": 9.5, "label": "Excellent", "issue": null, "phones": [{"phone": "S", "stress": null, "start": null, "end": null, "score": 2.0, "label": "Excellent", "heard": null, "dropped": false}, {"phone": "IH", "stress": 1, "start": null, "end": null, "score": 2.0, "label": "Excellent", "heard": null, "dropped": false}, {"phone": "NG", "stress": null, "start": null, "end": null, "score": 2.0, "label": "Excellent", "heard": null, "dropped": false}, {"phone": "K", "stress": null, "start": null, "end": null, "score": 2.0, "label": "Excellent", "heard": null, "dropped": false}], "guessed": false, "heard": null, "misheard": null}], "pauses": null, "fillers": null, "pitch": null, "corrections": null}], "feedback": {"rationale": null, "source": null, "tips": [{"text": "To move your content towards B2, say more.", "words": [], "phone": null}], "strength": null}}');
INSERT INTO "edits" VALUES('61380b92f3dc4d0baf57e553ec2d4163',2,'14dca6f39717418792a017646e6ee354','Teacher','2027-01-01 01:18:21.840176','word','{"answer": 0, "word": "think", "before": "Average", "after": "Good"}',NULL);
INSERT INTO "edits" VALUES('61380b92f3dc4d0baf57e553ec2d4163',3,'14dca6f39717418792a017646e6ee354','Teacher','2027-01-01 01:18:21.851198','mark','{"value": 2.0, "comment": "Say more.", "kind": "edited", "teacher_id": "14dca6f39717418792a017646e6ee354", "teacher": "Teacher", "at": "2027-01-01T01:18:21.850867Z", "model": 3.5, "model_level": "B1+", "bundle_fingerprint": "f00d"}',NULL);
CREATE TABLE former_learners (
	person_id VARCHAR(32) NOT NULL, 
	class_id VARCHAR(32) NOT NULL, 
	teacher_id VARCHAR(32) NOT NULL, 
	reference VARCHAR, 
	CONSTRAINT pk_former_learners PRIMARY KEY (person_id, class_id, teacher_id), 
	CONSTRAINT fk_former_learners_person_id FOREIGN KEY(person_id) REFERENCES people (id), 
	CONSTRAINT fk_former_learners_teacher_id FOREIGN KEY(teacher_id) REFERENCES people (id)
);
INSERT INTO "former_learners" VALUES('709edb70edaf4b368550ef57cb8276af','6f5cb0aa9ea64da5961e91c1926801b6','14dca6f39717418792a017646e6ee354','8');
CREATE TABLE hand_ins (
	attempt_id VARCHAR(32) NOT NULL, 
	assignment_id VARCHAR(32) NOT NULL, 
	uploaded BOOLEAN NOT NULL, 
	summary JSON, 
	mark JSON, 
	labels JSON NOT NULL, 
	shown_to JSON NOT NULL, 
	edits INTEGER NOT NULL, 
	CONSTRAINT pk_hand_ins PRIMARY KEY (attempt_id), 
	CONSTRAINT fk_hand_ins_attempt_id FOREIGN KEY(attempt_id) REFERENCES attempts (id), 
	CONSTRAINT fk_hand_ins_assignment_id FOREIGN KEY(assignment_id) REFERENCES assignments (id)
);
INSERT INTO "hand_ins" VALUES('61380b92f3dc4d0baf57e553ec2d4163','2e7199f5986f4fa5b793dc23ee51f040',0,'{"bundle_fingerprint": "f00d", "status": "scored", "reason": null, "on_topic": null, "warnings": [], "words": 2, "score": 3.5, "level": "B1+", "delivery": 3.75, "content": 3.25, "percent": null, "corrected_percent": null, "sounds": {"AY": {"said": 1, "wrong": 0, "words": []}, "TH": {"said": 1, "wrong": 0, "words": []}, "IH": {"said": 1, "wrong": 0, "words": []}, "NG": {"said": 1, "wrong": 0, "words": []}, "K": {"said": 1, "wrong": 0, "words": []}}}','{"value": 2.0, "comment": "Say more.", "kind": "edited", "teacher_id": "14dca6f39717418792a017646e6ee354", "teacher": "Teacher", "at": "2027-01-01T01:18:21.850867Z", "model": 3.5, "model_level": "B1+", "bundle_fingerprint": "f00d"}','[{"answer": 0, "place": 1, "text": "think", "start": 1.0, "label": "Good"}]','["14dca6f39717418792a017646e6ee354"]',3);
CREATE TABLE invitations (
	digest VARCHAR(64) NOT NULL, 
	role VARCHAR(16) NOT NULL, 
	first BOOLEAN NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_invitations PRIMARY KEY (digest)
);
INSERT INTO "invitations" VALUES('3a2b5514e2e745b997c2e1fa5fafa16c27b5399024c90ff0a74b9e33818e8f27','researcher',0,'2027-01-01 01:18:20.119078');
CREATE TABLE jobs (
	attempt_id VARCHAR(32) NOT NULL, 
	state VARCHAR(16) NOT NULL, 
	tries INTEGER NOT NULL, 
	error VARCHAR, 
	queued_at DATETIME NOT NULL, lease VARCHAR(32), held_until DATETIME, notes BLOB, 
	CONSTRAINT pk_jobs PRIMARY KEY (attempt_id), 
	CONSTRAINT fk_jobs_attempt_id FOREIGN KEY(attempt_id) REFERENCES attempts (id)
);
INSERT INTO "jobs" VALUES('342e0d9ac0104141ab7dfb56fdac5c6a','done',1,NULL,'2026-12-31 12:05:17.015435',NULL,NULL,NULL);
INSERT INTO "jobs" VALUES('f841a37f26094c359fb3c9eed722bbd8','waiting',2,'Its scorer stopped','2026-12-31 23:24:41.822631',NULL,'2027-01-01 05:55:07.000000',NULL);
INSERT INTO "jobs" VALUES('61380b92f3dc4d0baf57e553ec2d4163','done',1,NULL,'2027-01-01 01:18:21.823755',NULL,NULL,NULL);
INSERT INTO "jobs" VALUES('b280434deef54fbf8a5d1f3d5130ec71','scored',0,NULL,'2027-01-01 05:54:37.008835',NULL,'2027-01-01 05:55:07.000000',X'6E6F746573');
CREATE TABLE members (
	class_id VARCHAR(32) NOT NULL, 
	person_id VARCHAR(32) NOT NULL, 
	reference VARCHAR, 
	CONSTRAINT pk_members PRIMARY KEY (class_id, person_id), 
	CONSTRAINT fk_members_class_id FOREIGN KEY(class_id) REFERENCES classes (id), 
	CONSTRAINT fk_members_person_id FOREIGN KEY(person_id) REFERENCES people (id)
);
INSERT INTO "members" VALUES('6f5cb0aa9ea64da5961e91c1926801b6','14dca6f39717418792a017646e6ee354',NULL);
INSERT INTO "members" VALUES('6f5cb0aa9ea64da5961e91c1926801b6','4329cddb85d14174a02d38baca4f0672','7');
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
	created_at DATETIME NOT NULL, role VARCHAR(16) DEFAULT 'learner' NOT NULL, username VARCHAR, password_hash VARCHAR, signed_in_at DATETIME, child BOOLEAN DEFAULT 0 NOT NULL, agreed_at DATETIME, agreed_by VARCHAR, blind BOOLEAN DEFAULT 0 NOT NULL, agreed_in VARCHAR(32), agreed_by_id VARCHAR(32), stopped_at DATETIME, 
	CONSTRAINT pk_people PRIMARY KEY (id)
);
INSERT INTO "people" VALUES('01eba3dccc12475ebcc5a9ba5b77133b','Me','2026-12-31 12:05:13.116159','learner',NULL,NULL,NULL,0,NULL,NULL,0,NULL,NULL,NULL);
INSERT INTO "people" VALUES('14dca6f39717418792a017646e6ee354','Teacher','2027-01-01 01:18:20.082902','teacher','teacher','$argon2id$v=19$m=65536,t=3,p=4$Wh/TrtoNMOOFst0/9rukbA$MoRdh8HAEnLZWMlQ82nDvh/bxptB8a27pKOU+rEuYPI','2027-01-02 07:16:44.526623',0,NULL,NULL,0,NULL,NULL,NULL);
INSERT INTO "people" VALUES('4329cddb85d14174a02d38baca4f0672','Ana','2027-01-01 01:18:20.097070','learner','ana',NULL,NULL,0,'2027-01-01 01:18:20.117456','Ana',0,NULL,NULL,NULL);
INSERT INTO "people" VALUES('709edb70edaf4b368550ef57cb8276af','Ben','2027-01-02 07:16:44.545413','learner','ben',NULL,NULL,0,NULL,NULL,0,NULL,NULL,'2027-01-02 07:16:44.564406');
CREATE TABLE pictures (
	id VARCHAR(32) NOT NULL, 
	person_id VARCHAR(32) NOT NULL, 
	webp BLOB NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_pictures PRIMARY KEY (id)
);
INSERT INTO "pictures" VALUES('6d1becd657ab478581ffafece9c2b434','14dca6f39717418792a017646e6ee354',X'77656270','2027-01-01 01:18:20.120698');
CREATE TABLE recordings (
	id VARCHAR(32) NOT NULL, 
	person_id VARCHAR(32) NOT NULL, 
	attempt_id VARCHAR(32), 
	position INTEGER, 
	name VARCHAR NOT NULL, 
	media_type VARCHAR NOT NULL, 
	size INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, slot VARCHAR, meant VARCHAR, whole_size INTEGER, expired_at DATETIME, task JSON, final BOOLEAN DEFAULT 0 NOT NULL, 
	CONSTRAINT pk_recordings PRIMARY KEY (id), 
	CONSTRAINT fk_recordings_person_id FOREIGN KEY(person_id) REFERENCES people (id), 
	CONSTRAINT fk_recordings_attempt_id FOREIGN KEY(attempt_id) REFERENCES attempts (id)
);
INSERT INTO "recordings" VALUES('13d6c8a0980242b38e604e4dc4bca8dd','01eba3dccc12475ebcc5a9ba5b77133b','342e0d9ac0104141ab7dfb56fdac5c6a',0,'answer.mp3','audio/mpeg',19953,'2026-12-31 12:05:13.120254',NULL,'I like the city because my friends live there and we often go to the park.',NULL,NULL,NULL,0);
INSERT INTO "recordings" VALUES('22eccc0836ef4d3f89f2dc6cb51ca3d0','01eba3dccc12475ebcc5a9ba5b77133b','f841a37f26094c359fb3c9eed722bbd8',0,'recording','audio/webm',3,'2026-12-31 23:24:41.811862',NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "recordings" VALUES('a37cbf85a5a54248a64721e17c6d1e4f','01eba3dccc12475ebcc5a9ba5b77133b',NULL,0,'recording','audio/webm',3,'2026-12-31 23:24:41.827916','baaf25f147504406ad8ff71cde1bf602/3',NULL,NULL,NULL,NULL,0);
INSERT INTO "recordings" VALUES('4aa39f2e71754edfa88c804c59c0ee65','4329cddb85d14174a02d38baca4f0672','61380b92f3dc4d0baf57e553ec2d4163',0,'a.webm','audio/webm',3,'2027-01-01 01:18:21.793371',NULL,'I think',NULL,NULL,NULL,0);
INSERT INTO "recordings" VALUES('fbe2e15d86ce45dba8e2de801b3f887d','14dca6f39717418792a017646e6ee354','b280434deef54fbf8a5d1f3d5130ec71',0,'a.webm','audio/webm',3,'2027-01-01 05:54:36.994262',NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "recordings" VALUES('0f6860f0a9e14a58875d614a7b782ff7','709edb70edaf4b368550ef57cb8276af',NULL,0,'a.webm','audio/webm',3,'2027-01-02 07:16:44.573526','slot',NULL,NULL,NULL,'{"id": "talk", "part": 3, "title": "A talk", "prompts": ["What do you think?"], "picture": null, "description": "", "sound": null}',1);
CREATE TABLE school (
	id VARCHAR(32) NOT NULL, 
	CONSTRAINT pk_school PRIMARY KEY (id)
);
CREATE TABLE sessions (
	digest VARCHAR(64) NOT NULL, 
	person_id VARCHAR(32) NOT NULL, 
	created_at DATETIME NOT NULL, 
	used_at DATETIME NOT NULL, 
	CONSTRAINT pk_sessions PRIMARY KEY (digest), 
	CONSTRAINT fk_sessions_person_id FOREIGN KEY(person_id) REFERENCES people (id)
);
CREATE TABLE written_tasks (
	id VARCHAR(32) NOT NULL, 
	person_id VARCHAR(32) NOT NULL, 
	task JSON NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_written_tasks PRIMARY KEY (id), 
	CONSTRAINT fk_written_tasks_person_id FOREIGN KEY(person_id) REFERENCES people (id)
);
INSERT INTO "written_tasks" VALUES('2368c2e6701d4a12abb25626d86ac260','14dca6f39717418792a017646e6ee354','{"id": "2368c2e6701d4a12abb25626d86ac260", "part": 3, "title": "A talk", "prompts": ["What do you think?"], "picture": "6d1becd657ab478581ffafece9c2b434", "description": "A town.", "sound": null}','2027-01-01 01:18:20.123981');
CREATE INDEX ix_attempts_person_id ON attempts (person_id, created_at);
CREATE INDEX ix_recordings_attempt_id ON recordings (attempt_id);
CREATE INDEX ix_mock_tests_person_id ON mock_tests (person_id);
CREATE INDEX ix_attempts_mock_test_id ON attempts (mock_test_id);
CREATE INDEX ix_recordings_slot ON recordings (slot);
CREATE UNIQUE INDEX ix_people_username ON people (username);
CREATE INDEX ix_sessions_person_id ON sessions (person_id);
CREATE UNIQUE INDEX ix_classes_code ON classes (code);
CREATE INDEX ix_members_person_id ON members (person_id);
CREATE INDEX ix_written_tasks_person_id ON written_tasks (person_id);
CREATE INDEX ix_assignments_class_id ON assignments (class_id);
CREATE INDEX ix_hand_ins_assignment_id ON hand_ins (assignment_id);
CREATE INDEX ix_edits_teacher_id ON edits (teacher_id);
CREATE INDEX ix_jobs_state ON jobs (state, queued_at);
CREATE INDEX ix_attempts_parent_id ON attempts (parent_id, person_id, created_at);
CREATE INDEX ix_attempts_id ON attempts (id, person_id, created_at);
CREATE INDEX ix_attempts_created_at ON attempts (created_at);
CREATE INDEX ix_recordings_person_id ON recordings (person_id, created_at);
COMMIT;

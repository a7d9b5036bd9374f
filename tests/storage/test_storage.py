import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from engine.result import Assessment
from engine.task import Task
from storage import people, recordings
from storage.attempts import Attempts
from storage.database import Database
from storage.errors import NotFoundError, StorageError, TooLargeError
from storage.queue import MAX_TRIES, Queue
from storage.recordings import Recordings
from storage.tables import Table

TASK = Task(id="t", part=1, title="Two questions", prompts=("One?", "Two?"))
RESULT = Assessment(bundle="starter-1", part=1, score=3.0, level="B1")
RELEASED = sorted((Path(__file__).parent / "released").glob("*.sql"))


@pytest.fixture
def database(tmp_path):
    return Database(tmp_path / "my 100% home?")


@pytest.fixture
def me(database):
    return people.owner(database)


@pytest.fixture
def recording(database, me):
    recording = Recordings(database).begin(me, "../a.webm", "audio/webm")
    Recordings(database).append(me, recording.id, 0, b"abc")
    return recording


@pytest.fixture
def attempt_id(database, me, recording):
    return Attempts(database).submit(me, TASK, [None, recording.id])


def test_migrations_build_the_tables_that_the_code_expects(database):
    with database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Table.metadata) == []


def test_an_attempt_is_whole_after_a_restart(database, attempt_id):
    Queue(database).save(Queue(database).take().id, RESULT, "f00d", final=True)
    again = Database(database.home)
    (saved,) = Attempts(again).history(people.owner(again), 0, 9)
    assert (saved.id, saved.task, saved.result, saved.bundle_fingerprint) == (
        attempt_id,
        TASK,
        RESULT,
        "f00d",
    )
    assert [(r.position, r.name, r.path.read_bytes()) for r in saved.recordings] == [
        (1, "../a.webm", b"abc")
    ]
    assert Queue(again).take() is None


def test_a_released_database_opens_whole(tmp_path):
    assert RELEASED
    for dump in RELEASED:
        (home := tmp_path / dump.stem).mkdir()
        with closing(sqlite3.connect(home / "oracy.sqlite3")) as connection:
            connection.executescript(dump.read_text("utf-8"))
        database = Database(home)
        (saved,) = Attempts(database).history(people.owner(database), 0, 9)
        assert saved.result.answers[0].words[0].phones[0].phone == "AY"
        assert (saved.task.part, len(saved.recordings), saved.state) == (3, 1, "done")
        assert saved.topic_overruled == (dump.stem >= "0002")


def test_scores_outlive_feedback_that_never_comes(database, me, attempt_id):
    queue = Queue(database)
    for _ in range(MAX_TRIES):
        queue.save(queue.take().id, RESULT, "f00d", final=False)
        queue.recover()  # the app was killed while it wrote the feedback
        assert Attempts(database).get(me, attempt_id).result == RESULT
    assert (queue.take(), Attempts(database).get(me, attempt_id).state) == (None, "done")


def test_an_off_topic_attempt_is_out_of_progress_until_it_is_overruled(database, me, attempt_id):
    attempts, doubted = Attempts(database), RESULT.but(on_topic=False)
    Queue(database).save(attempt_id, doubted, "f00d", final=True)
    assert attempts.progress(me, 9) == []
    with pytest.raises(NotFoundError):
        attempts.overrule_topic(replace(me, id="another"), attempt_id)
    attempts.overrule_topic(me, attempt_id)
    assert [saved.result for saved in attempts.progress(me, 9)] == [doubted]


def test_a_newer_database_is_refused_untouched(database):
    with database.engine.begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    before = (database.home / "oracy.sqlite3").read_bytes()
    with pytest.raises(StorageError, match="newer"):
        Database(database.home)
    assert (database.home / "oracy.sqlite3").read_bytes() == before


def test_chunks_may_repeat_but_not_skip(database, me, recording):
    store = Recordings(database)
    store.append(me, recording.id, 3, b"de")
    store.append(me, recording.id, 3, b"de")
    with pytest.raises(StorageError, match="byte 5"):
        store.append(me, recording.id, 9, b"x")
    assert recording.path.read_bytes() == b"abcde"


def test_the_size_limit(database, me, recording, monkeypatch):
    monkeypatch.setattr(recordings, "MAX_BYTES", 4)
    with pytest.raises(TooLargeError):
        Recordings(database).append(me, recording.id, 3, b"de")


def test_what_was_sent_cannot_change_and_is_sent_once(database, me, recording, attempt_id):
    with pytest.raises(StorageError, match="already sent"):
        Recordings(database).append(me, recording.id, 3, b"de")
    assert Attempts(database).submit(me, TASK, [None, recording.id]) == attempt_id


def test_nobody_reaches_anothers_data(database, recording, attempt_id):
    other = people.Person("other", "Other")
    assert Attempts(database).history(other, 0, 9) == []
    with pytest.raises(NotFoundError):
        Attempts(database).get(other, attempt_id)
    with pytest.raises(NotFoundError):
        Recordings(database).get(other, recording.id)


def test_only_old_unsent_recordings_are_forgotten(database, me, recording, attempt_id, monkeypatch):
    store = Recordings(database)
    unsent = store.begin(me, "b", "audio/webm")
    store.forget_unsent()
    assert unsent.path.exists()
    monkeypatch.setattr(recordings, "KEEP_UNSENT", timedelta(seconds=-1))
    store.forget_unsent()
    assert (unsent.path.exists(), recording.path.exists()) == (False, True)


def test_a_crash_puts_the_attempt_back_but_not_for_ever(database, me, attempt_id):
    queue = Queue(database)
    for _ in range(MAX_TRIES):
        assert queue.take().id == attempt_id
        assert queue.take() is None
        queue.recover()
    assert queue.take() is None
    assert Attempts(database).get(me, attempt_id).state == "failed"
    Attempts(database).retry(me, attempt_id)
    assert queue.take().id == attempt_id

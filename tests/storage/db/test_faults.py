"""Being killed, and running out of disk."""

import os
import resource
import shutil
import signal
import sys
from itertools import count

import pytest
from sqlalchemy import event

from engine.errors import InputError
from storage.attempts.attempts import Attempts
from storage.attempts.queue import Queue
from storage.attempts.recordings import Recordings
from storage.db.database import Database
from storage.errors import DiskError
from tests.school import FINGERPRINT, embedded, result

pytestmark = embedded
SCORED = result(3, "I think so")
DISK_CALLS = {"execute", "commit", "open", "write", "truncate", "fsync", "unlink", "utime"}


def until_killed(work, steps):
    """Runs `work` in a process that is killed after so many calls to SQLite or the disk."""
    if not (child := os.fork()):
        left = count(steps, -1)

        def step(_, event, function):
            if event == "c_return" and function.__name__ in DISK_CALLS and not next(left):
                os.kill(os.getpid(), signal.SIGKILL)

        try:
            work(lambda: sys.setprofile(step))
            os._exit(0)
        finally:
            os._exit(1)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


@pytest.mark.filterwarnings("ignore:.*fork")
def test_killed_at_any_step_an_acknowledged_attempt_is_there_and_is_scored_once(school, tmp_path):
    ana, assignment, database = school.learners[0], school.set(), school.database
    empty = shutil.copytree(database.home, tmp_path / "empty")
    acknowledged, outcomes = tmp_path / "acknowledged", set()
    school.hand_in(ana, assignment, 3)  # fills the caches, once for all the children
    queue = Queue(database)

    def work(arm):
        arm()
        school.hand_in(ana, assignment)
        acknowledged.mkdir()
        queue.save(queue.take(), SCORED, FINGERPRINT, b"notes")
        queue.save(queue.take(), SCORED, FINGERPRINT)

    for steps in count():
        database.engine.dispose()
        shutil.rmtree(database.home)
        shutil.rmtree(acknowledged, ignore_errors=True)
        shutil.copytree(empty, database.home)
        if (ended := until_killed(work, steps)) == 0:
            break
        assert ended == -signal.SIGKILL
        queue.recover()
        scorings = 0
        while job := queue.take():
            assert job.scored or job.attempt.answers[0].audio.read_bytes() == b"abc"
            queue.save(job, SCORED, FINGERPRINT)
            scorings += not job.scored
        there = [(one.state, one.value_text) for one in school.register.hand_ins]
        assert len(school.attempts.history(ana, 0, 9)) == len(there)
        assert there == [("done", "B1")] or not (there or acknowledged.exists())
        outcomes.add((len(there), scorings))
    assert outcomes == {(0, 0), (1, 1), (1, 0)}  # before saving; before and after scoring


def test_a_full_database_refuses_the_attempt_clearly_and_keeps_every_take(school):
    ana, assignment, database = school.learners[0], school.set(), school.database
    recordings = Recordings(database)
    takes = [recordings.begin(ana, "a", "", "slot") for _ in range(2)]
    for take in takes:
        recordings.append(ana, take.id, 0, b"abc")
    large = assignment.task.model_copy(update={"description": "x" * 10_000})
    sent = (ana, large, [takes[1].id])

    def full(connection, _):
        connection.execute("PRAGMA max_page_count = 1")  # no more than it has

    event.listen(database.engine, "connect", full)
    database.engine.dispose()
    with pytest.raises(DiskError, match=r"not saved.*disk is full"):
        school.attempts.submit(*sent, assignment_id=assignment.id)
    assert (school.register.hand_ins, Queue(database).take()) == ([], None)
    assert [take.path.read_bytes() for take in recordings.unsent(ana)] == [b"abc"] * 2
    name = Attempts(Database(database.home)).submit(*sent, assignment_id=assignment.id)
    assert [one.id for one in school.register.hand_ins] == [name]


def test_a_file_that_does_not_fit_is_never_half_an_attempt_and_can_be_finished(school):
    ana, task, recordings = school.learners[0], school.set().task, Recordings(school.database)
    half = bytes(1_000_000)
    upload = recordings.begin(ana, "a.wav", "", "slot", size=2 * len(half))
    recordings.append(ana, upload.id, 0, half)
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1_500_000, usual[1]))
    try:
        with pytest.raises(DiskError, match="not saved"):
            recordings.append(ana, upload.id, len(half), half)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert (upload.path.stat().st_size, recordings.unsent(ana)) == (len(half), [])
    with pytest.raises(InputError, match="Only part"):
        school.attempts.submit(ana, task, [upload.id])
    recordings.append(ana, upload.id, len(half), half)
    name = school.attempts.submit(ana, task, [upload.id])
    assert school.attempts.get(ana, name).recordings[0].path.read_bytes() == half * 2

import shutil
from collections import namedtuple

import pytest

from engine.errors import InputError
from storage.attempts.mock_tests import MockTests
from storage.attempts.recordings import Recordings
from storage.classes.written_tasks import WrittenTasks
from storage.db import sqlite
from storage.errors import DiskError, TooLargeError
from storage.people import quota
from tests.school import PASSWORD, TALK, embedded

MB = 10**6


def leave_free(monkeypatch, free):
    usage = namedtuple("usage", "total free")(100_000 * MB, free)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)


def test_a_full_quota_stops_only_its_own_person_until_they_delete(school, monkeypatch):
    (ana, ben), recordings = school.learners, Recordings(school.database)
    monkeypatch.setenv(quota.VARIABLE, "0.004")
    practice = school.hand_in(ana, None, 3, sound=bytes(2 * MB))
    with pytest.raises(TooLargeError, match=r"used your 0\.004 GB"):
        recordings.begin(ana, "large.wav", "", size=2 * MB)
    unannounced = recordings.begin(ana, "live", "")
    with pytest.raises(TooLargeError):
        recordings.append(ana, unannounced.id, 0, bytes(2 * MB))
    school.record(ben, bytes(2 * MB))
    school.attempts.delete(ana, practice)
    assert recordings.append(ana, unannounced.id, 0, bytes(2 * MB)).size == 2 * MB


@pytest.mark.parametrize(
    "keep",
    [
        lambda school: Recordings(school.database).begin(school.teacher, "empty", ""),
        lambda school: MockTests(school.database).begin(school.teacher, [TALK]),
        lambda school: WrittenTasks(school.database).add_picture(school.teacher, bytes(50_000)),
    ],
)
def test_small_things_count_too(school, monkeypatch, keep):
    monkeypatch.setenv(quota.VARIABLE, "0.0011")
    keep(school)
    with pytest.raises(TooLargeError):
        for _ in range(22):
            keep(school)


@pytest.mark.parametrize("chosen", ["lots", "0", "-1", "nan", "5 GB"])
def test_a_quota_is_a_number(monkeypatch, chosen):
    monkeypatch.setenv(quota.VARIABLE, chosen)
    with pytest.raises(InputError, match="must be a number"):
        quota.gigabytes(with_account=True)


def test_recordings_leave_room_to_sign_in_and_delete(school, monkeypatch):
    ana, recordings = school.learners[0], Recordings(school.database)
    practice, begun = school.hand_in(ana, None, 3), recordings.begin(ana, "live", "")
    leave_free(monkeypatch, quota.FREE_BYTES + 2)
    with pytest.raises(DiskError, match="nearly full"):
        recordings.append(ana, begun.id, 0, b"abc")
    with pytest.raises(DiskError, match="nearly full"):
        recordings.begin(ana, "another", "")
    school.attempts.delete(ana, practice)
    assert school.accounts.signed_in(school.accounts.sign_in("teacher", PASSWORD)) == school.teacher


@embedded
def test_the_reserve_is_given_up_when_something_else_fills_the_disk(school, monkeypatch):
    reserve, sizes = school.database.home / sqlite.RESERVE, []
    for free in (1000 * MB, 0, 20 * MB, 1000 * MB):
        leave_free(monkeypatch, free)
        school.database.keep_reserve()
        school.accounts.sign_in("teacher", PASSWORD)
        sizes.append(reserve.exists() and reserve.stat().st_size)
    assert sizes == [16 * MB, False, False, 16 * MB]

import sqlite3
import threading
from contextlib import closing
from functools import partial
from pathlib import Path
from zipfile import ZipFile

import pytest

from engine.errors import InputError
from storage.attempts.attempts import Attempts
from storage.db.backup import BackupContents, back_up, restore
from storage.db.database import Database, exclusive_use
from storage.errors import StorageError
from storage.people.accounts import Accounts
from storage.people.people import People
from tests.school import PASSWORD, embedded, result

RELEASED = Path(__file__).parents[1] / "released"

pytestmark = embedded


def stored(home):
    files = (path for path in home.rglob("*") if path.is_file() and path.name != "app.lock")
    return {path.relative_to(home): path.read_bytes() for path in files}


@pytest.fixture
def backup(school, tmp_path):
    school.mark(school.hand_in(school.learners[0], school.set(), 3, sound=b"a voice"), 2, "Good")
    assert back_up(school.database.home, tmp_path / "backup.zip") == BackupContents(1, 1, 0)
    return tmp_path / "backup.zip"


def test_a_restore_brings_all_back_and_moves_the_present_data_aside(school, backup):
    ana, home = school.learners[0], school.database.home
    school.classes.delete(school.teacher, school.class_id)
    school.hand_in(school.teacher, None, sound=b"later")
    school.database.engine.dispose()
    present = stored(home)
    contents, aside = restore(backup, home)
    (saved,) = school.attempts.history(ana, 0, 9)
    assert (saved.mark.comment, saved.recordings[0].path.read_bytes()) == ("Good", b"a voice")
    assert (contents, stored(aside), backup.stat().st_mode & 0o77) == (
        BackupContents(1, 1, 0),
        present,
        0,
    )
    accounts = Accounts(Database(home))
    assert accounts.signed_in(school.tokens[school.teacher.id]) is None
    assert accounts.signed_in(accounts.sign_in("teacher", PASSWORD)) == school.teacher


def test_a_backup_made_while_attempts_arrive_has_each_one_whole(school, tmp_path):
    ana, assignment, stop = school.learners[0], school.set(), threading.Event()

    def hand_in():
        while not stop.wait(0.005):
            school.hand_in(ana, assignment, sound=bytes(50_000))

    (learner := threading.Thread(target=hand_in)).start()
    with exclusive_use(school.database.home):
        for n in range(10_000):
            if back_up(school.database.home, last := tmp_path / f"{n}.zip").attempts >= 5:
                break
    stop.set()
    learner.join()
    restore(last, tmp_path / "new")
    saved = Attempts(Database(tmp_path / "new")).history(ana, 0, 999)
    assert len(saved) >= 5
    assert {one.recordings[0].path.read_bytes() for one in saved} == {bytes(50_000)}


def test_a_backup_holds_up_no_writer_and_what_is_deleted_meanwhile_is_overwritten_after_it(
    school, tmp_path, monkeypatch
):
    ana, connect = school.learners[0], sqlite3.connect
    secret, deleted = school.hand_in(ana, None, result(3, "my address")), []

    def midway(action, *_):
        if action == sqlite3.SQLITE_CREATE_TABLE and not deleted:
            school.attempts.delete(ana, secret)  # held up, it would fail
            deleted.append(secret)
        return sqlite3.SQLITE_OK

    class Watched(sqlite3.Connection):
        def execute(self, statement, *values):
            if statement.startswith("VACUUM"):
                self.set_authorizer(midway)
            return super().execute(statement, *values)

    monkeypatch.setattr(sqlite3, "connect", partial(connect, factory=Watched))
    contents = back_up(school.database.home, tmp_path / "backup.zip")
    assert (len(deleted), contents.attempts, school.attempts.history(ana, 0, 9)) == (1, 1, [])
    assert not any(b"address" in content for content in stored(school.database.home).values())


def newer(backup):
    with ZipFile(backup) as zipped:
        path = zipped.extract("oracy.sqlite3", backup.parent)
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    with ZipFile(backup, "w") as zipped:
        zipped.write(path, "oracy.sqlite3")


def other(backup):
    with ZipFile(backup, "w") as zipped:
        zipped.writestr("../oracy.sqlite3", "")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:-100]), "not restored"),
        (lambda path: path.write_bytes(path.read_bytes().replace(b"a voice", b"a vOice")), "CRC"),
        (newer, "newer Oracy"),
        (other, "not a backup"),
    ],
)
def test_a_bad_backup_changes_nothing(school, backup, spoil, message):
    spoil(backup)
    before = stored(school.database.home)
    with pytest.raises(InputError if spoil is other else StorageError, match=message):
        restore(backup, school.database.home)
    assert stored(school.database.home) == before


def test_nothing_is_restored_under_a_running_app_and_no_backup_is_overwritten(school, backup):
    with exclusive_use(school.database.home), pytest.raises(StorageError, match="already running"):
        restore(backup, school.database.home)
    with pytest.raises(InputError, match="already exists"):
        back_up(school.database.home, backup)


def test_an_earlier_releases_data_is_backed_up_unchanged_and_restored_migrated(tmp_path):
    (old := tmp_path / "old").mkdir()
    with closing(sqlite3.connect(old / "oracy.sqlite3")) as connection:
        connection.executescript((RELEASED / "0001.sql").read_text("utf-8"))
    before = stored(old)
    assert (back_up(old, tmp_path / "a.zip"), stored(old)) == (BackupContents(1, 0, 1), before)
    restore(tmp_path / "a.zip", tmp_path / "new")
    database = Database(tmp_path / "new")
    assert len(Attempts(database).history(People(database).everyone()[0], 0, 9)) == 1

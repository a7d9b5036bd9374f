"""What imports torch is imported late: the process that only hands out tests reads this too."""

import gc
import os
import shutil
from itertools import count
from pathlib import Path

import pytest
from argon2 import PasswordHasher
from hypothesis import settings

from engine.attempt import Answer, Attempt
from storage.db.database import Database
from storage.people import passwords
from tests import servers

LONGEST = ("test_cluster", "test_desktop", "test_commands", "test_runs", "test_access")
ON_BOTH = ("test_teaching", "test_corpus_export")
for variable in ("ORACY_DATABASE_URL", "ORACY_REDIS_URL"):  # never a real school's
    os.environ.pop(variable, None)
gc.set_threshold(50_000)  # as the command does
settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def assessor():
    from engine.assessor import Assessor

    assessor = Assessor()
    assert assessor.explainer  # downloaded now, for the tests that run with no network
    return assessor


@pytest.fixture(scope="session")
def assess(assessor, tmp_path_factory):
    """Assesses one answer, given as samples or as a file."""
    from tests import speech

    folder, numbers = tmp_path_factory.mktemp("answers"), count()

    def assess(audio, scores_only=True, **answer):
        if not isinstance(audio, Path):
            audio = speech.write(folder / f"{next(numbers)}.wav", audio)
        part = 2 if "text" in answer else 3
        return assessor.assess(
            Attempt(answers=(Answer(audio=audio, **answer),), part=part), scores_only=scores_only
        )

    return assess


@pytest.fixture(scope="session", autouse=True)
def whisper_once(tmp_path_factory):
    """Load each graph, say each sentence and transcribe each window once, for all the processes."""
    from tests import once

    own = tmp_path_factory.getbasetemp()
    folder = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "once"
    folder.mkdir(exist_ok=True)
    with pytest.MonkeyPatch.context() as patch:
        once.patch_models(patch, folder)
        yield


@pytest.fixture(scope="session")
def empty_sqlite(tmp_path_factory):
    """Its tables are made once, since that takes longer than most tests."""
    (database := Database(tmp_path_factory.mktemp("empty") / "home")).engine.dispose()
    return database.home


@pytest.fixture
def school(tmp_path, monkeypatch, database_url, empty_sqlite):
    from tests.school import School

    monkeypatch.setattr(passwords, "_hasher", PasswordHasher(1, 8, 1))  # quick, and still Argon2
    if not database_url:
        shutil.copytree(empty_sqlite, tmp_path / "school")
    database = Database(tmp_path / "school", database_url)
    yield School(database)
    database.engine.dispose()


@pytest.fixture(scope="session")
def postgres():
    with servers.postgres() as server:
        yield server


@pytest.fixture
def database_url(request):
    if getattr(request, "param", "sqlite") == "sqlite":
        yield None
        return
    postgres = request.getfixturevalue("postgres")
    yield (url := postgres.new_database(with_tables="school" in request.fixturenames))
    postgres.drop(url)  # each takes 9 MB


def pytest_collection_modifyitems(items):
    """The longest files first, so that no process is left with one at the end.

    Before them goes the one that forks many times, which is slow once the models are in memory.
    """
    items.sort(
        key=lambda test: (
            test.path.stem != "test_faults",
            test.path.stem not in LONGEST and test.path.parent.name != "browser",
        )
    )


def pytest_collection_finish():
    gc.freeze()  # or each full collection, and pytest's several at exit, would walk the libraries


def pytest_generate_tests(metafunc):
    """All of storage, and the tests that read the most of it, are tested on both databases."""
    test = metafunc.definition
    on_both = (
        test.path.is_relative_to(Path(__file__).with_name("storage"))
        or test.path.stem in ON_BOTH
        or "number_of_queries" in test.name
    )
    chosen = test.get_closest_marker("database")
    if "database_url" in metafunc.fixturenames and (on_both or chosen):
        kinds = chosen.args if chosen else ["sqlite", "postgresql"]
        metafunc.parametrize("database_url", kinds, indirect=True)


@pytest.fixture(scope="session")
def corpora():
    if "ORACY_CORPORA" not in os.environ:
        pytest.skip("set ORACY_CORPORA to the folder of the training corpora")
    return Path(os.environ["ORACY_CORPORA"])

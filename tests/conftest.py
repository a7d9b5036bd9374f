import os
from itertools import count
from pathlib import Path

import pytest
from argon2 import PasswordHasher
from hypothesis import settings

from engine.assessor import Assessor
from engine.attempt import Answer, Attempt
from storage import passwords
from storage.database import Database
from tests import speech
from tests.school import School

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def assessor():
    assessor = Assessor()
    assert assessor.explainer  # downloaded now, for the tests that run with no network
    return assessor


@pytest.fixture(scope="session")
def assess(assessor, tmp_path_factory):
    """Assesses one answer, given as samples or as a file."""
    folder, numbers = tmp_path_factory.mktemp("answers"), count()

    def assess(audio, scores_only=True, **answer):
        if not isinstance(audio, Path):
            audio = speech.write(folder / f"{next(numbers)}.wav", audio)
        part = 2 if "text" in answer else 3
        return assessor.assess(
            Attempt(answers=(Answer(audio=audio, **answer),), part=part), scores_only=scores_only
        )

    return assess


@pytest.fixture
def school(tmp_path, monkeypatch):
    monkeypatch.setattr(passwords, "_hasher", PasswordHasher(1, 8, 1))  # quick, and still Argon2
    return School(Database(tmp_path / "school"))


@pytest.fixture(scope="session")
def corpora():
    if "ORACY_CORPORA" not in os.environ:
        pytest.skip("set ORACY_CORPORA to the folder of the training corpora")
    return Path(os.environ["ORACY_CORPORA"])

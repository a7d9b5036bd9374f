"""What the pages and routes work with."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from engine.bundle import Bundle
from storage.attempts import Attempts
from storage.database import Database
from storage.mock_tests import MockTests
from storage.people import People
from storage.person import Person
from storage.queue import Queue
from storage.recordings import Recordings
from ui.model_voice import ModelVoice
from ui.worker import Worker

COOKIE = "oracy_person"


@dataclass(frozen=True)
class Services:
    database: Database
    people: People
    recordings: Recordings
    attempts: Attempts
    mock_tests: MockTests
    worker: Worker
    voice: ModelVoice
    ceiling: float | None  # the bundle cannot tell the levels above it apart

    @classmethod
    def of(cls, database: Database, bundle: Bundle) -> Self:
        return cls(
            database,
            People(database),
            Recordings(database),
            Attempts(database),
            MockTests(database),
            Worker(Queue(database), bundle),
            ModelVoice(bundle),
            bundle.casa.ceiling,
        )

    def acting(self, cookies: Mapping[str, str]) -> Person | None:
        """None until somebody has said which of several people they are."""
        everyone = self.people.everyone()
        named = (person for person in everyone if person.id == cookies.get(COOKIE))
        return everyone[0] if len(everyone) == 1 else next(named, None)

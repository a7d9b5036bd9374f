"""What the pages and routes work with."""

from dataclasses import dataclass

from storage.attempts import Attempts
from storage.people import Person
from storage.recordings import Recordings
from ui.worker import Worker


@dataclass(frozen=True)
class Services:
    person: Person
    recordings: Recordings
    attempts: Attempts
    worker: Worker

"""The narrator, loaded when it is first needed and used by one request at a time."""

import threading
from functools import cached_property
from typing import TYPE_CHECKING

from engine.audio import as_wav
from engine.bundle import Bundle
from engine.result import Word
from ui.scoring.scorer import IMPORTING

if TYPE_CHECKING:
    from engine.narrator import Narrator


class ModelVoice:
    def __init__(self, bundle: Bundle) -> None:
        self._bundle, self._turn = bundle, threading.Lock()

    def read(self, text: str) -> bytes:
        with self._turn:
            return as_wav(self._narrator.read(text))

    def say(self, word: Word) -> bytes:
        with self._turn:
            return as_wav(self._narrator.say(word))

    @cached_property
    def _narrator(self) -> "Narrator":
        with IMPORTING:
            from engine.narrator import Narrator

        return Narrator(self._bundle)

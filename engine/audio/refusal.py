"""Why an answer gets no score, and what the person can do about it."""

from typing import Literal

from engine.errors import OracyError

Reason = Literal["missing", "unreadable", "no_speech", "too_short", "too_long", "not_english"]

MESSAGES: dict[Reason, str] = {
    "missing": "This file is missing.",
    "unreadable": "We could not read this file. Record again, or use a complete WAV, FLAC, MP3, "
    "M4A, Ogg, WebM or video file that has sound.",
    "no_speech": "We could not hear any speech. Check your microphone, move closer to it, "
    "and record again somewhere quiet.",
    "too_short": "This recording is too short. Start recording, speak, and stop after you finish.",
    "too_long": "This recording is longer than 10 minutes. Make it shorter and try again.",
    "not_english": "This does not sound like English. Please answer in English.",
}
TOO_LONG_IN_ALL = "These recordings are longer than 20 minutes in all. Send fewer or shorter ones."
# Short names, for a teacher's tables.
REASON_NAMES: dict[object, str] = {
    "missing": "Missing file",
    "unreadable": "Unreadable file",
    "no_speech": "No speech",
    "too_short": "Too short",
    "too_long": "Too long",
    "not_english": "Not in English",
}


class Refusal(OracyError):
    def __init__(self, reason: Reason, message: str | None = None) -> None:
        super().__init__(message or MESSAGES[reason])
        self.reason: Reason = reason

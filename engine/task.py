"""A task: the questions or texts that a learner is asked to record."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from engine.attempt import MAX_ANSWERS, READ_ALOUD, Answer, Attempt, Part

OWN = "own-"  # begins the id of a question or text that a learner typed


class Task(BaseModel):
    model_config = ConfigDict(frozen=True)

    id: str
    part: Part
    title: str
    # The questions or, in a read-aloud, the texts. Each gets one recording.
    prompts: Annotated[tuple[str, ...], Field(min_length=1, max_length=MAX_ANSWERS)]
    picture: str | None = None  # the name of its file
    description: str = ""  # of the picture, for the scorer and for screen readers
    sound: str | None = None  # the one that a drill practises

    def answer(self, position: int, audio: Path, meant: str | None = None) -> Answer:
        prompt = " ".join(self.prompts[position].split())  # its paragraphs are for the eye
        if self.part == READ_ALOUD:
            return Answer(audio=audio, text=prompt)
        return Answer(audio=audio, question=f"{prompt} {self.description}".strip(), meant=meant)

    def attempt(self, name: str, answers: Sequence[Answer]) -> Attempt:
        unanswered = len(self.prompts) - len(answers)
        return Attempt(id=name, part=self.part, answers=tuple(answers), unanswered=unanswered)

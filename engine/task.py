"""What a learner is asked to do."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from engine.attempt import MAX_ANSWERS, READ_ALOUD, Answer, Attempt, Part


class Task(BaseModel):
    model_config = ConfigDict(frozen=True)

    id: str
    part: Part
    title: str
    # The questions or, in a read-aloud, the texts. Each gets one recording.
    prompts: Annotated[tuple[str, ...], Field(min_length=1, max_length=MAX_ANSWERS)]
    steps: tuple[str, ...] = ()  # the process that part 4 describes

    def attempt(self, name: str, recordings: Mapping[int, Path]) -> Attempt:
        """`recordings` are by the position of their prompt."""
        answers = tuple(
            Answer(audio=path, text=self.prompts[place])
            if self.part == READ_ALOUD
            else Answer(audio=path, question=" ".join((self.prompts[place], *self.steps)))
            for place, path in sorted(recordings.items())
        )
        return Attempt(
            id=name, part=self.part, answers=answers, unanswered=len(self.prompts) - len(answers)
        )

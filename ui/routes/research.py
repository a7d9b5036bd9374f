"""A researcher's calls. They hear decoded sound, since a file's tags could name its speaker."""

import asyncio
from dataclasses import asdict
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from engine.attempt import MAX_TEXT_CHARACTERS, MAX_TRANSCRIPT_CHARACTERS
from engine.errors import OracyError
from engine.research.table import Table
from storage.reports.research import ResearchCase
from ui.components.html import render
from ui.routes.dependencies import App, Researcher
from ui.routes.recordings import Sound

router = APIRouter(prefix="/research/{attempt_id}")


class WhatIf(BaseModel):
    transcripts: list[Annotated[str, Field(max_length=MAX_TRANSCRIPT_CHARACTERS)]] | None = None
    questions: list[Annotated[str, Field(max_length=MAX_TEXT_CHARACTERS)]] | None = None
    mute: Literal["", "delivery", "content"] = ""
    content_of: str = ""  # another attempt, whose words, and questions unless edited, replace these


@router.get("/sounds/{position}")
def play(
    attempt_id: str, position: int, sound: Sound, services: App, person: Researcher
) -> Response:
    return sound.of(services.research.case(person, attempt_id).sounds.get(position))


@router.post("/what-if")
async def what_if(
    attempt_id: str, form: WhatIf, services: App, person: Researcher
) -> dict[str, str]:
    case, *other = [
        await asyncio.to_thread(services.research.case, person, name)
        for name in filter(None, (attempt_id, form.content_of))
    ]
    texts = _edits(form, case)
    if other and "transcripts" in texts:
        raise OracyError("Change the transcript or take another attempt's content, but not both.")
    asked = {
        "as it is": services.inspections.what_if(case, None),
        "what if": services.inspections.what_if(
            case, other[0] if other else None, mute=form.mute or None, **texts
        ),
    }
    rows = [{"case": name} | asdict(await asyncio.wrap_future(one)) for name, one in asked.items()]
    return {"html": render("outcome", table=Table.of(rows))}


def _edits(form: WhatIf, case: ResearchCase) -> dict[str, Any]:
    """The texts that differ from those that the page showed."""
    shown = {
        "transcripts": [answer.transcript for answer in case.result.answers],
        "questions": [answer.question for answer in (case.attempt.answers if case.attempt else ())],
    }
    return {
        name: given
        for name, texts in shown.items()
        if (given := getattr(form, name)) is not None
        and [text.split() for text in given] != [(text or "").split() for text in texts]
    }

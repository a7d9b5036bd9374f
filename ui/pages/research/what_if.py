"""Score an attempt again with other words, or with one side muted. Nothing is saved."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import asdict
from typing import Literal

import gradio as gr

from engine.attempt import MAX_TEXT_CHARACTERS, MAX_TRANSCRIPT_CHARACTERS
from engine.errors import InputError
from engine.research.table import Table
from storage.reports.research import ResearchCase
from ui.components.forms import buttons, dropdown
from ui.components.html import html, paragraph, text
from ui.pages.page import Page, Updates
from ui.pages.research.tables import TableView
from ui.pages.visit import Visit

OFFERED = 50  # attempts to take content from
SIDES = [("Neither side", ""), ("Delivery", "delivery"), ("Content", "content")]
LIMITS = {"questions": MAX_TEXT_CHARACTERS, "transcripts": MAX_TRANSCRIPT_CHARACTERS}
WAITING = paragraph("Working it out…", "quiet", "span")
Mute = Literal["", "delivery", "content"]


def build(page: Page) -> None:
    with gr.Tab("What if"):
        why_not = html()
        with page.form() as form:
            questions, transcripts = gr.Textbox(lines=2), gr.Textbox(lines=4)
            with gr.Row():
                mute = dropdown("Mute", SIDES)
                content_of = dropdown("Take the content from", scale=2)
            with buttons():
                score = gr.Button("Score it", variant="primary")
                text("The sound stays this attempt's. Nothing is saved.", "quiet")
            outcome = TableView("what-if")
    score.click(None, None, form.problem, js=f"() => {WAITING!r}")  # any reply replaces it

    @page.load
    def show(visit: Visit) -> Updates:
        if "attempt" not in visit.query:
            return {}
        case = visit.services.research.case(visit.person, visit.query["attempt"])
        if not (case.attempt and case.result.score):
            return {
                form.box: gr.update(visible=False),
                why_not: paragraph("It has no level to change."),
            }
        texts, plural = _texts(case), "s" if len(case.attempt.answers) > 1 else ""
        others = [
            (f"Speaker {one.speaker}, part {one.part}: content {one.content:.1f}", one.id)
            for one in visit.services.research.predictions(visit.person, OFFERED)
            if one.id != case.id and one.content is not None
        ]
        return {
            questions: gr.update(value=_joined(texts["questions"]), label=f"Question{plural}"),
            transcripts: gr.update(
                value=_joined(texts["transcripts"]), label=f"Transcript{plural}"
            ),
            content_of: gr.update(choices=[("The text above", ""), *others], value=""),
        }

    @form.on(score.click, [questions, transcripts, mute, content_of])
    async def what_if(
        visit: Visit, questions: str, transcripts: str, mute: Mute, content_of: str
    ) -> Updates:
        """Another attempt's content replaces the words, and the questions unless edited."""
        research, inspections = visit.services.research, visit.services.inspections
        case = await asyncio.to_thread(research.case, visit.person, visit.query.get("attempt", ""))
        other = None
        if content_of:
            other = await asyncio.to_thread(research.case, visit.person, content_of)
        edits = _edits(case, questions=questions, transcripts=transcripts)
        if other and "transcripts" in edits:
            raise InputError(
                "Change the transcript or take another attempt's content, but not both."
            )
        jobs = {
            "as it is": inspections.what_if(case, None),
            "what if": inspections.what_if(case, other, mute=mute or None, **edits),
        }
        rows = [{"case": name} | asdict(await asyncio.wrap_future(jobs[name])) for name in jobs]
        return outcome.of(Table.of(rows))


def _texts(case: ResearchCase) -> dict[str, list[str]]:
    asked = case.attempt.answers if case.attempt else ()
    return {
        "questions": [answer.question or "" for answer in asked],
        "transcripts": [answer.transcript or "" for answer in case.result.answers],
    }


def _edits(case: ResearchCase, **typed: str) -> dict[str, list[str]]:
    """Give the lists of texts that differ from those that the page showed."""
    edits = {}
    for name, shown in _texts(case).items():
        given = _split(typed[name], len(shown))
        if any(len(one) > LIMITS[name] for one in given):
            raise InputError(f"Use at most {LIMITS[name]} characters for one {name[:-1]}.")
        if [one.split() for one in given] != [one.split() for one in shown]:
            edits[name] = given
    return edits


def _joined(texts: Sequence[str]) -> str:
    """Number several answers in one box, since an attempt can have fifty."""
    if len(texts) == 1:
        return texts[0]
    return "\n\n".join(f"{n}. {' '.join(one.split())}" for n, one in enumerate(texts, 1))


def _split(typed: str, count: int) -> list[str]:
    if count < 2:
        return [typed] * count
    before, *parts = re.split(r"(?m)^(\d+)\.(?!\d)", typed)
    if before.strip() or parts[::2] != [str(n) for n in range(1, count + 1)]:
        raise InputError(f"Start a line with each answer's number, from “1.” to “{count}.”")
    return [one.strip() for one in parts[1::2]]

"""One attempt on a teacher's desk: hearing it, marking it and correcting it."""

from typing import Annotated

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, Field

from engine.attempt import MAX_TRANSCRIPT_CHARACTERS
from engine.errors import InputError
from engine.marks.scale import Label
from engine.text.readings import spoken_words
from storage.classes.classes import work_of
from storage.reports import review_queue
from ui.components.html import render, zone
from ui.routes.dependencies import PRIVATE, App, Teacher
from ui.routes.recordings import Sound

router = APIRouter(prefix="/review")


class Seen(BaseModel):
    seen: int  # how many edits the page showed


class NewMark(Seen):
    value: float | None
    comment: str = ""


class Transcript(Seen):
    text: Annotated[str, Field(max_length=MAX_TRANSCRIPT_CHARACTERS)] | None  # None: as first heard


class NewLabel(Seen):
    label: Label


class Listed(BaseModel):
    assignment: str | None = None
    class_id: str | None = None
    attempts: set[str]  # that the page's queue has


@router.post("")
def look_again(listed: Listed, services: App, teacher: Teacher) -> dict[str, str | int]:
    """At the end of the queue: marking, and learners, may have brought more."""
    found = review_queue.backlog(
        services.classes, services.assignments, teacher, listed.assignment, listed.class_id
    )
    html = render("queue", waiting=found.beyond(listed.attempts))
    return {"html": html, "waiting": len(found.waiting), "scoring": found.scoring}


@router.get("/{attempt_id}")
def show(attempt_id: str, request: Request, services: App, teacher: Teacher) -> HTMLResponse:
    script = services.marking.get(teacher, attempt_id)
    services.marking.record_opened(teacher, script)
    hand_in = script.hand_in
    register = services.classes.register(
        teacher, hand_in.assignment.class_id, work_of(hand_in.learner_id)
    )
    html = render(
        "script",
        **vars(script),
        teacher=teacher,
        learner=register.label(hand_in.learner_id),
        reasons={} if script.blind else review_queue.reasons(register, hand_in),
        work=register.work(hand_in.learner_id, hand_in.assignment),
        zone=zone(request.cookies),
    )
    return HTMLResponse(html, headers=PRIVATE)


@router.get("/{attempt_id}/sounds/{position}")
def play(attempt_id: str, position: int, sound: Sound, services: App, teacher: Teacher) -> Response:
    recordings = services.marking.get(teacher, attempt_id).attempt.recordings
    return sound.of(next((r.path for r in recordings if r.position == position), None))


@router.post("/{attempt_id}/accept", status_code=204)
def accept(attempt_id: str, form: NewMark, services: App, teacher: Teacher) -> None:
    services.marking.accept(teacher, attempt_id, form.seen, form.value, form.comment)


@router.post("/{attempt_id}/mark", status_code=204)
def mark(attempt_id: str, form: NewMark, services: App, teacher: Teacher) -> None:
    services.marking.mark(teacher, attempt_id, form.seen, form.value, form.comment)


@router.post("/{attempt_id}/answers/{number}/transcript", status_code=204)
def correct(
    attempt_id: str, number: int, form: Transcript, services: App, teacher: Teacher
) -> None:
    text = form.text and " ".join(form.text.split())
    if text is not None and not spoken_words(text):
        raise InputError("Type what was said, in English letters.")
    services.marking.correct_transcript(teacher, attempt_id, form.seen, number, text)
    services.worker.wake()


@router.post("/{attempt_id}/answers/{number}/words/{place}", status_code=204)
def label(
    attempt_id: str, number: int, place: int, form: NewLabel, services: App, teacher: Teacher
) -> None:
    services.marking.label_word(teacher, attempt_id, form.seen, number, place, form.label)


@router.post("/{attempt_id}/retry", status_code=204)
def retry(attempt_id: str, services: App, teacher: Teacher) -> None:
    services.marking.retry(teacher, attempt_id)
    services.worker.wake()


@router.post("/{attempt_id}/delete", status_code=204)
def delete(attempt_id: str, services: App, teacher: Teacher) -> None:
    services.marking.delete(teacher, attempt_id)

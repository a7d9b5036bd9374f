"""One word of a result: its sounds, the model voice, trying it again, and fixing it."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Body, Depends, Response
from fastapi.responses import HTMLResponse

from engine.attempt import MAX_TRANSCRIPT_CHARACTERS
from engine.errors import InputError
from engine.feedback.findings import wrong_sound
from engine.feedback.wording import name, sound
from engine.result import Word
from engine.text.readings import spoken_words
from storage.attempts.saved_attempt import SavedAttempt
from storage.errors import NotFoundError
from storage.reports import word_tries
from ui import tasks
from ui.components import transcript
from ui.components.html import render
from ui.routes.dependencies import PRIVATE, App, Speaker

MAX_MEANT_WORDS, MAX_MEANT_CHARACTERS = 3, 60

router = APIRouter(prefix="/attempts/{attempt_id}/answers/{number}")


@dataclass(frozen=True)
class Chosen:
    attempt: SavedAttempt
    number: int
    words: tuple[Word, ...]
    place: int

    @property
    def word(self) -> Word:
        return self.words[self.place]


def _chosen(
    attempt_id: str, number: int, place: int, text: str, services: App, person: Speaker
) -> Chosen:
    """`text` is the word as the page shows it: a fix in another tab may have moved it."""
    attempt = services.attempts.get(person, attempt_id)
    answer = dict(enumerate(attempt.result.answers if attempt.result else ())).get(number)
    word = dict(enumerate(answer.words if answer else ())).get(place)
    if not (answer and word and word.label and word.text == text):
        raise NotFoundError("This result has changed. Reload the page.")
    return Chosen(attempt, number, answer.words, place)


Picked = Annotated[Chosen, Depends(_chosen)]


@router.get("/words/{place}")
def show(chosen: Picked, services: App, person: Speaker) -> HTMLResponse:
    tries, weakest = services.attempts.tries(person, chosen.attempt.id), wrong_sound(chosen.word)
    html = render(
        "word",
        **vars(chosen),
        word=chosen.word,
        name=name(chosen.word),
        weakest=weakest and sound(weakest),
        tries=word_tries.latest(chosen.word, tries, services.retest_noise),
        mended=word_tries.key(chosen.word) in word_tries.said_well(tries),
        ahead=services.attempts.progress(person, tries[-1].id).ahead if tries else 0,
        status=services.worker.status,
    )
    return HTMLResponse(html, headers=PRIVATE)


@router.get("/words/{place}/voice")
def say(chosen: Picked, services: App) -> Response:
    return Response(services.voice.say(chosen.word), headers=PRIVATE, media_type="audio/wav")


@router.post("/words/{place}/tries", status_code=204)
def try_again(
    chosen: Picked, recording: Annotated[str, Body(embed=True)], services: App, person: Speaker
) -> None:
    task = tasks.one_word(word_tries.key(chosen.word))
    services.attempts.submit(person, task, [recording], parent_id=chosen.attempt.id)
    services.worker.wake()


@router.post("/words/{place}/fix", status_code=204)
def fix(
    chosen: Picked, meant: Annotated[str, Body(embed=True)], services: App, person: Speaker
) -> None:
    typed = meant.split()
    if len(meant) > MAX_MEANT_CHARACTERS or len(typed) > MAX_MEANT_WORDS:
        raise InputError(f"Type only the word that you meant, or at most {MAX_MEANT_WORDS}.")
    fixed = transcript.with_fix(chosen.words, chosen.place, meant)
    if not (all(map(spoken_words, typed)) and spoken_words(fixed)):
        raise InputError("Type the word in English letters.")
    if len(fixed) > MAX_TRANSCRIPT_CHARACTERS:
        raise InputError("This answer is too long to fix.")
    services.attempts.fix(person, chosen.attempt.id, chosen.number, fixed)
    services.worker.wake()


@router.post("/unfix", status_code=204)
def unfix(attempt_id: str, number: int, services: App, person: Speaker) -> None:
    services.attempts.fix(person, attempt_id, number, None)
    services.worker.wake()

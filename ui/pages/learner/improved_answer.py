"""The result page's card "Your answer, one level better"."""

from collections.abc import Callable

import gradio as gr

from engine.improve.changes import marked_changes
from engine.improve.passages import improvable
from storage.attempts.improvements import ImprovementProgress
from storage.attempts.saved_attempt import SavedAttempt
from ui.components.html import html
from ui.pages.page import Page, Updates
from ui.pages.visit import Visit


def card(page: Page) -> Callable[[Visit, SavedAttempt], Updates]:
    with page.form("card", elem_id="improved", visible=False) as form:
        shown, ask = html(), gr.Button(elem_classes="screen")

    @form.on(ask.click)
    def improve(visit: Visit) -> None:
        visit.services.improvements.request(visit.person, visit.query.get("attempt", ""))
        visit.services.worker.wake()

    def fill(visit: Visit, attempt: SavedAttempt) -> Updates:
        improvements = visit.services.improvements
        progress = improvements.progress(visit.person, attempt.id)
        if progress and progress.state == "done":  # perhaps since the attempt was read
            attempt = visit.services.attempts.get(visit.person, attempt.id)
        if not ((result := attempt.result) and improvements.is_offered(attempt)):
            return {form.box: gr.update(visible=False), shown: ""}
        changes = [marked_changes(answer) for answer in result.answers]
        values = {"attempt": attempt, "changes": changes, "tried": improvable(result)}
        failed = bool(progress and progress.failure)
        label = "Try to make it better again" if failed else "Make my answer better"
        return {
            form.box: gr.update(visible=True),
            shown: visit.render("learner/improved_answer", progress=progress, **values),
            ask: gr.update(value=label, visible=failed or progress is None),
        }

    return fill


def awaited(visit: Visit, attempt_id: str) -> ImprovementProgress | None:
    """Give the progress of a request that is not finished."""
    progress = visit.services.improvements.progress(visit.person, attempt_id)
    return None if progress is None or progress.finished else progress

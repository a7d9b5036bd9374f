"""The "Mark blind" switch, for each page that shows a teacher the model's estimates."""

import gradio as gr

from ui.pages.page import Page, Updates
from ui.pages.visit import Visit
from ui.roles import TEACHERS


def blind_switch(page: Page) -> gr.Checkbox:
    """Lay it out, after the heading in a `buttons("titled")` row. Using it fills the page again."""
    switch = gr.Checkbox(label="Mark blind", container=False, elem_classes=["switch", "screen"])

    @page.load
    def show(visit: Visit) -> Updates:
        return {switch: visit.person.blind}

    @page.on(switch.input, [switch])
    def mark_blind(visit: Visit, blind: bool) -> None:
        visit.services.people.mark_blind(TEACHERS.check(visit.person), blind=blind)

    return switch

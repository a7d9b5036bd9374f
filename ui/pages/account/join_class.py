"""The form for a class's code, on the account page and the assignments page."""

import gradio as gr

from ui import sessions
from ui.components.forms import buttons, line
from ui.pages.page import Go, Page, Updates
from ui.pages.visit import Visit
from ui.roles import LEARNERS


def join_a_class(page: Page) -> None:
    with page.form() as form, buttons():
        code = line("The code from your teacher", attributes={"autocapitalize": "off"})
        button = gr.Button("Join the class")

    @page.load
    def show(visit: Visit) -> Updates:
        return {code: visit.query.get("code", "")}

    @form.on([button.click, code.submit], [code])
    def join(visit: Visit, code: str) -> Go | None:
        learner = LEARNERS.check(visit.person)
        with visit.services.login_throttle.code(sessions.client_address(visit.request)):
            visit.services.classes.join(learner, code)
        already_there = visit.section == "/assignments" and not visit.query
        return None if already_there else Go("/assignments")

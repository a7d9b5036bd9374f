"""The attempts that a researcher may see. With `?attempt=`, one of them, and its score's inside."""

import gradio as gr

from ui.components.html import html
from ui.components.paging import PER_PAGE, Pager, page_number
from ui.components.transcript import in_order
from ui.pages.page import Page, Updates
from ui.pages.research import inside
from ui.pages.visit import Visit


def build(page: Page) -> None:
    top, pager = html(), Pager("/research")
    with gr.Column(elem_classes="card", visible=False) as card:
        inside.build(page)

    @page.load
    def show(visit: Visit) -> Updates:
        services, person = visit.services, visit.person
        if "attempt" in visit.query:
            case = services.research.case(person, visit.query["attempt"])
            in_use = {"bundle": services.bundle_name, "fingerprint": services.worker.fingerprint}
            return pager.at(1, more=False) | {
                top: visit.render("research/case", case=case, in_order=in_order, **in_use),
                card: gr.update(visible=case.attempt is not None),
            }
        number = page_number(visit.query)
        cases = services.research.cases(person, (number - 1) * PER_PAGE, PER_PAGE + 1)
        return pager.at(number, more=len(cases) > PER_PAGE) | {
            top: visit.render("research/attempts", cases=cases[:PER_PAGE], page=number),
        }

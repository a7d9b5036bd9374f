"""One class, in four tabs. Only the tab that the address names is read and shown."""

import gradio as gr

from storage.classes.classes import ALL_WORK, NO_WORK
from ui.components.html import html, paragraph
from ui.pages.page import Page, Updates
from ui.pages.teacher import class_assignments, class_learners, class_results, class_settings
from ui.pages.visit import Visit

# Each tab's layout, which gives the function that fills it, and the work that it needs to read.
TABS = {
    "assignments": (class_assignments.build, ALL_WORK),
    "results": (class_results.build, ALL_WORK),
    "learners": (class_learners.build, NO_WORK),
    "settings": (class_settings.build, NO_WORK),
}


def build(page: Page) -> None:
    heading, boxes, views = html(), {}, {}
    with gr.Tabs(overflow_behavior="wrap", elem_classes="in-address") as tabs:  # see `page.js`
        for name, (lay_out, _) in TABS.items():
            with gr.Tab(name.capitalize(), id=name), gr.Column(visible=False) as boxes[name]:
                views[name] = lay_out(page)

    @page.load
    def show(visit: Visit) -> Updates:
        asked, class_id = visit.query.get("tab", ""), visit.query.get("id", "")
        chosen = asked if asked in TABS else "assignments"
        register = visit.services.classes.register(visit.person, class_id, TABS[chosen][1])
        return {
            heading: paragraph(register.school_class.name, tag="h1"),
            tabs: gr.update(selected=chosen),
            **{box: gr.update(visible=name == chosen) for name, box in boxes.items()},
            **views[chosen](visit, register),
        }

    @page.on(tabs.select)
    def open_tab(_: Visit) -> None:
        """The address names the new tab by now, so the page need only be filled again."""

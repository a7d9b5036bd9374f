"""The four pages of one class. As tabs of one page, each took half as long again to open."""

from collections.abc import Callable
from functools import partial
from typing import Any

from storage.classes.classes import ALL_WORK, NO_WORK, ClassRegister
from ui.components.html import html
from ui.pages.page import Page, Updates
from ui.pages.teacher import class_assignments, class_learners, class_results, class_settings
from ui.pages.visit import Visit

Layout = Callable[[Page], Callable[[Visit, ClassRegister], Updates]]  # gives what fills it


def _build(name: str, lay_out: Layout, work: Any, page: Page) -> None:
    heading, fill = html(), lay_out(page)

    @page.load
    def show(visit: Visit) -> Updates:
        register = visit.services.classes.register(visit.person, visit.query.get("id", ""), work)
        links = visit.render("teacher/class_macros:heading", of=register.school_class, current=name)
        return {heading: links} | fill(visit, register)


assignments = partial(_build, "Assignments", class_assignments.build, ALL_WORK)
results = partial(_build, "Results", class_results.build, ALL_WORK)
learners = partial(_build, "Learners", class_learners.build, NO_WORK)
settings = partial(_build, "Settings", class_settings.build, NO_WORK)

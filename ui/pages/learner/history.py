"""Earlier attempts, newest first."""

from ui.components.html import html
from ui.components.paging import PER_PAGE, Pager, page_number
from ui.pages.page import Page, Updates
from ui.pages.visit import Visit


def build(page: Page) -> None:
    attempts, pager = html(), Pager("/history")

    @page.load
    def show(visit: Visit) -> Updates:
        number = page_number(visit.query)
        found = visit.services.attempts.history(visit.person, (number - 1) * PER_PAGE, PER_PAGE + 1)
        listed = visit.render("learner/history", attempts=found[:PER_PAGE], page=number)
        return {attempts: listed} | pager.at(number, more=len(found) > PER_PAGE)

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
        shown = found[:PER_PAGE]
        estimated = (one for one in shown if not (one.mark or one.off_topic))
        earlier = {one.id for one in estimated if visit.on_old_scale(one.scored_by)}
        listed = visit.render("learner/history", attempts=shown, page=number, earlier=earlier)
        return {attempts: listed} | pager.at(number, more=len(found) > PER_PAGE)

"""Every page: its address, who may open it, and the link in the header that it belongs under."""

from collections.abc import Callable

import gradio as gr

from ui.pages.account import people
from ui.pages.learner import history, practice
from ui.pages.page import Page
from ui.pages.review import agreement, review
from ui.roles import EVERY_ROLE, SPEAKERS, TEACHERS, Roles

PAGES: dict[str, tuple[Callable[[Page], None], Roles, str]] = {
    "/": (practice.build, SPEAKERS, "/"),
    "/history": (history.build, SPEAKERS, "/history"),
    # LEARNER PAGES GO HERE
    #
    #
    # TEACHER PAGES GO HERE
    #
    #
    "/review": (review.build, TEACHERS, "/review"),
    "/agreement": (agreement.build, TEACHERS, "/review"),
    #
    #
    # RESEARCH PAGES GO HERE
    #
    #
    "/people": (people.build, EVERY_ROLE, "/people"),
}


def add_pages(blocks: gr.Blocks) -> None:
    for address, (build, roles, section) in PAGES.items():
        with blocks if address == "/" else blocks.route(address[1:], address):
            Page(blocks, address[1:] or "practice", roles, section).lay_out(build)

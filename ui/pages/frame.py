"""What every page shares: its header, who is acting, and redrawing as results arrive."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import gradio as gr

from engine.errors import OracyError
from storage.errors import UnavailableError
from storage.people.person import Person
from ui import views
from ui.pages import menu
from ui.routes.acting import Rule
from ui.scoring.scorer import BackgroundScorer
from ui.services import Services

GLANCE_SECONDS, POLL_SECONDS = 0.05, 5.0
REGIONS = 4  # the header, and a page's templates

Query = Mapping[str, str]


@dataclass(frozen=True)
class View:
    """Each template is drawn apart, and left alone while it is unchanged: it may be in use."""

    templates: tuple[str, ...]
    values: dict[str, Any]
    stale: Callable[[], bool] | None = None  # asked again and again, while more is to come
    section: str | None = None  # in place of the page's usual one


@dataclass(frozen=True)
class Page:
    view: Callable[[Services, Person, Query], View]
    rule: Rule
    section: str  # the address in the header that it belongs under


@dataclass(frozen=True)
class Door:
    """A page for somebody who has not signed in."""

    view: Callable[[Services, Query], View]
    section: str = ""


def lay_out(blocks: gr.Blocks, current: Callable[[], Services], page: Page | Door) -> None:
    gr.Navbar(visible=False)
    regions = [_region() for _ in range(REGIONS)]
    status = _region()  # last, so that nothing moves when it goes

    def forget(request: gr.Request) -> None:
        """Gradio would keep a copy of the page."""
        for kept in (blocks.state_holder.session_data, blocks.state_holder.time_last_used):
            kept.pop(request.session_hash, None)

    async def show(request: gr.Request) -> AsyncIterator[list[Any]]:
        asked = (current(), page, dict(request.cookies), dict(request.query_params))
        drawn: list[str] = []
        scorer = current().worker
        try:
            while True:
                seen = scorer.changes
                html, stale = await asyncio.to_thread(draw, *asked)
                yield [gr.skip() if new == old else new for new, old in zip_longest(html, drawn)]
                if stale is None:
                    return
                drawn = html
                while True:
                    seen = await _news(scorer, seen)
                    if await asyncio.to_thread(_is_stale, stale):
                        break
                    yield [gr.skip()] * REGIONS  # Gradio notices only here that the page has gone
        finally:
            forget(request)

    async def report(request: gr.Request) -> AsyncIterator[str]:
        """Not to a stranger: a fault in loading the models can name the server's folders."""
        person = await asyncio.to_thread(current().acting, dict(request.cookies))
        try:
            while (person or not current().school) and (waiting := current().worker.status):
                yield views.render("status", text=waiting)
                await asyncio.sleep(1)
            yield ""
        finally:
            forget(request)

    for event, outputs in ((show, regions), (report, status)):
        blocks.load(event, None, outputs, show_progress="hidden", concurrency_limit=None)


def draw(
    services: Services, page: Page | Door, cookies: Mapping[str, str], query: Query
) -> tuple[list[str], Callable[[], bool] | None]:
    person, links = None, {}
    try:
        person = services.acting(cookies)
        links = menu.of(services, person) if person else {}
        view = _view(services, page, person, query)
    except OracyError as error:
        view = View(("problem",), {"text": str(error)})
    shared = {
        "person": person,
        "menu": links,
        "section": view.section or page.section,
        "school": services.school,
        "ceiling": services.ceiling,
        "zone": views.zone(cookies),
    }
    html = [views.render(name, **shared, **view.values) for name in ("header", *view.templates)]
    return html + [""] * (REGIONS - len(html)), view.stale


def _view(services: Services, page: Page | Door, person: Person | None, query: Query) -> View:
    if isinstance(page, Door):
        return page.view(services, query)
    if person:
        return page.view(services, page.rule.check(person), query)
    if services.school:
        return View(("sign_in",), {})
    return View(("names",), {"everyone": services.people.everyone()})


def _region() -> gr.HTML:
    return gr.HTML(apply_default_css=False, js_on_load=None, elem_classes="oracy")


async def _news(scorer: BackgroundScorer, seen: int) -> int:
    """Waits for the scorer to finish something, or for what it cannot know of."""
    for _ in range(round(POLL_SECONDS / GLANCE_SECONDS)):
        if scorer.changes != seen:
            break
        await asyncio.sleep(GLANCE_SECONDS)
    return scorer.changes


def _is_stale(stale: Callable[[], bool]) -> bool:
    try:
        return stale()
    except UnavailableError:
        return False
    except OracyError:  # it was deleted, as the page will say
        return True

"""What every page shares: its header, who is acting, and redrawing as results arrive."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import gradio as gr

from engine.errors import OracyError
from storage.person import Person
from ui import views
from ui.services import Services

POLL_SECONDS = 0.4
REGIONS = 4  # the header, and a page's templates


@dataclass(frozen=True)
class View:
    """Each template is drawn apart, and left alone while it is unchanged: it may be in use."""

    templates: tuple[str, ...]
    values: dict[str, Any]
    stale: Callable[[], bool] | None = None  # asked again and again, while more is to come


Page = Callable[[Services, Person, Mapping[str, str]], View]


def lay_out(blocks: gr.Blocks, services: Services, page: Page, section: str) -> None:
    """`section` is the address in the header that the page belongs under."""
    gr.Navbar(visible=False)
    regions = [_region() for _ in range(REGIONS)]
    status = _region()  # last, so that nothing moves when it goes

    async def show(request: gr.Request) -> AsyncIterator[list[Any]]:
        asked = (services, page, section, dict(request.cookies), dict(request.query_params))
        drawn: list[str] = []
        while True:
            html, stale = await asyncio.to_thread(draw, *asked)
            yield [gr.skip() if new == old else new for new, old in zip_longest(html, drawn)]
            if stale is None:
                return
            drawn = html
            while not await asyncio.to_thread(_is_stale, stale):
                await asyncio.sleep(POLL_SECONDS)
                yield [gr.skip()] * REGIONS  # Gradio notices only here that the page has gone

    async def report() -> AsyncIterator[str]:
        while waiting := services.worker.status:
            yield views.render("status", text=waiting)
            await asyncio.sleep(1)
        yield ""

    for event, outputs in ((show, regions), (report, status)):
        blocks.load(event, None, outputs, show_progress="hidden", concurrency_limit=None)


def draw(
    services: Services,
    page: Page,
    section: str,
    cookies: Mapping[str, str],
    query: Mapping[str, str],
) -> tuple[list[str], Callable[[], bool] | None]:
    person = services.acting(cookies)
    try:
        if person:
            view = page(services, person, query)
        else:
            view = View(("people",), {"everyone": services.people.everyone()})
    except OracyError as error:
        view = View(("problem",), {"text": str(error)})
    shared = {"person": person, "section": section, "ceiling": services.ceiling}
    html = [views.render(name, **shared, **view.values) for name in ("header", *view.templates)]
    return html + [""] * (REGIONS - len(html)), view.stale


def _region() -> gr.HTML:
    return gr.HTML(apply_default_css=False, js_on_load=None, elem_classes="oracy")


def _is_stale(stale: Callable[[], bool]) -> bool:
    try:
        return stale()
    except OracyError:  # it was deleted, as the page will say
        return True

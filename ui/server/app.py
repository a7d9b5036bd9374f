"""The app: Gradio's pages and our own routes, behind the guard."""

import warnings
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from importlib.resources import files
from pathlib import Path

import gradio as gr
from fastapi import FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from engine.errors import OracyError
from storage.errors import (
    ChangedError,
    DiskError,
    NotFoundError,
    TooLargeError,
    TooOftenError,
    UnavailableError,
)
from storage.people.login_throttle import ThrottledError
from ui import tasks
from ui.pages import frame
from ui.pages.index import PAGES
from ui.routes import (
    accounts,
    assignments,
    attempts,
    classes,
    learners,
    microphone,
    people,
    recordings,
    research,
    review,
    rosters,
    voice,
    words,
    written_tasks,
)
from ui.routes.acting import NotAllowedError, SignedOutError, check_rules
from ui.server.guard import Guard
from ui.services import Services

QUEUE_SECONDS = 0.02
MAX_OPEN_PAGES = 1000  # that wait for more; past this, each redraw costs 15 ms more
STATIC = Path(__file__).parents[1] / "static"
PLOTLY = str(files("plotly") / "package_data/plotly.min.js")
ROUTES = (
    accounts,
    assignments,
    attempts,
    classes,
    learners,
    people,
    recordings,
    research,
    review,
    rosters,
    voice,
    words,
    written_tasks,
)
STATUS: dict[type[OracyError], int] = {
    SignedOutError: 401,
    NotAllowedError: 403,
    NotFoundError: 404,
    ChangedError: 412,
    TooLargeError: 413,
    ThrottledError: 429,
    TooOftenError: 429,
    UnavailableError: 503,
    DiskError: 507,
}
HEAD = """<link rel="stylesheet" href="/oracy/static/page.css">
<link rel="stylesheet" href="/oracy/static/task.css">
<link rel="stylesheet" href="/oracy/static/result.css">
<link rel="stylesheet" href="/oracy/static/class.css">
<script type="module" src="/oracy/static/page.js"></script>"""


def build(
    services: Services,
    on_start: Callable[[], None],
    window_agent: str = "",
    *,
    proxied: bool = False,
) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        on_start()
        yield

    app = FastAPI(openapi_url=None, lifespan=lifespan)
    app.state.services, app.state.proxied = services, proxied
    app.add_middleware(Guard, pages=frozenset(PAGES))
    app.exception_handler(OracyError)(_refuse)
    app.exception_handler(HTTPException)(_refuse_request)
    app.exception_handler(RequestValidationError)(_refuse_form)
    routers = [module.router for module in ROUTES]
    for router in routers + ([microphone.routes(window_agent)] if window_agent else []):
        app.include_router(check_rules(router), prefix="/oracy")
    app.get("/oracy/plotly.js")(lambda: FileResponse(PLOTLY))
    app.mount("/oracy/static", StaticFiles(directory=STATIC))
    app.mount("/oracy/pictures", StaticFiles(directory=tasks.PICTURES))

    blocks = gr.Blocks(title="Oracy", analytics_enabled=False, fill_width=True)
    for address in sorted(PAGES.keys() - {"/"}):
        blocks.route(address[1:], address)
    with blocks:  # once: each time that it ends, Gradio builds a whole server
        for address, page in PAGES.items():
            blocks.current_page = address[1:]
            frame.lay_out(blocks, lambda: app.state.services, page)
    blocks.state_session_capacity = MAX_OPEN_PAGES
    # Idle, its queue would wake every millisecond, and each time stall the models' threads.
    blocks._queue.sleep_when_free = blocks._queue.progress_update_sleep_when_free = QUEUE_SECONDS
    theme = gr.themes.Base(font=["system-ui", "sans-serif"], font_mono=["monospace"])
    warnings.filterwarnings("ignore", "SSR mode is not supported")  # said even when it is off
    return gr.mount_gradio_app(
        app,
        blocks,
        "/",
        server_name="127.0.0.1",
        theme=theme,
        head=HEAD,
        footer_links=[],
        favicon_path=str(STATIC / "icon.svg"),
        run_history=False,
        ssr_mode=False,
        enable_monitoring=False,
        show_error=False,
    )


def _refuse(_: Request, error: OracyError) -> JSONResponse:
    return JSONResponse({"message": str(error)}, STATUS.get(type(error), 409))


def _refuse_request(_: Request, error: HTTPException) -> JSONResponse:
    return JSONResponse({"message": error.detail}, error.status_code)


def _refuse_form(_: Request, error: RequestValidationError) -> JSONResponse:
    first = error.errors()[0]
    if (message := first["msg"].removeprefix("Value error, ")) == first["msg"]:
        message = f"{str(first['loc'][-1]).replace('_', ' ').capitalize()}: {message}"
    return JSONResponse({"message": message}, 422)

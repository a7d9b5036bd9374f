"""The app on this computer: Gradio's pages and our own routes, on localhost."""

import socket
import threading
import warnings
import webbrowser
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import gradio as gr
import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from filelock import FileLock, Timeout

from engine.bundle import Bundle
from engine.errors import OracyError
from storage.database import Database, default_home
from storage.errors import NotFoundError, TooLargeError
from ui import tasks
from ui.guard import guard
from ui.pages import frame, history, mock_test, people, practice, progress, result, task
from ui.routes import attempts, microphone, recordings, voice, words
from ui.routes import people as people_routes
from ui.services import Services

HOST = "127.0.0.1"
USUAL_PORTS = range(7860, 7880)
STATIC = Path(__file__).parent / "static"
PLOTLY = str(files("plotly") / "package_data/plotly.min.js")
STATUS: dict[type[OracyError], int] = {NotFoundError: 404, TooLargeError: 413}
HEAD = """<link rel="stylesheet" href="/oracy/static/page.css">
<link rel="stylesheet" href="/oracy/static/task.css">
<link rel="stylesheet" href="/oracy/static/result.css">
<script type="module" src="/oracy/static/page.js"></script>"""
# Besides the first: each page's address, and the one in the header that it belongs under.
PAGES: dict[str, tuple[frame.Page, str]] = {
    "/task": (task.page, "/"),
    "/mock": (mock_test.page, "/mock"),
    "/progress": (progress.page, "/progress"),
    "/history": (history.page, "/history"),
    "/result": (result.page, "/history"),
    "/people": (people.page, "/people"),
}


@dataclass(frozen=True)
class Site:
    """A data folder and a port, both held for this process."""

    services: Services
    listener: socket.socket

    @property
    def address(self) -> str:
        return f"http://{HOST}:{self.listener.getsockname()[1]}"

    def server(self, on_start: Callable[[], None], window_agent: str = "") -> uvicorn.Server:
        def start() -> None:
            print(f"Oracy is at {self.address} (Ctrl+C stops it)", flush=True)
            self.services.worker.start()
            on_start()

        app = build(self.services, start, window_agent)
        return uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=1))


def serve(port: int | None, bundle_folder: Path | None, *, browser: bool) -> None:
    with opened(port, bundle_folder) as site, suppress(KeyboardInterrupt):
        opener = threading.Thread(target=webbrowser.open, args=[site.address], daemon=True)
        site.server(opener.start if browser else lambda: None).run([site.listener])


@contextmanager
def opened(port: int | None, bundle_folder: Path | None) -> Iterator[Site]:
    tasks.bank()  # a mistake in it is told now
    bundle, database = Bundle.open(bundle_folder), Database(default_home())
    try:
        # Two scorers on one queue would each take the other's work for a crash's leftovers.
        with FileLock(database.home / "app.lock", blocking=False), _listen(port) as listener:
            services = Services.of(database, bundle)
            services.recordings.forget_unsent()
            yield Site(services, listener)
    except Timeout as error:
        raise OracyError(f"Oracy is already running with the data in {database.home}") from error


def build(services: Services, on_start: Callable[[], None], window_agent: str = "") -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        on_start()
        yield

    app = FastAPI(openapi_url=None, lifespan=lifespan)
    app.state.services = services
    app.middleware("http")(guard)
    app.exception_handler(OracyError)(_refuse)
    app.exception_handler(RequestValidationError)(_refuse_form)
    routers = [module.router for module in (attempts, people_routes, recordings, voice, words)]
    for router in routers + ([microphone.routes(window_agent)] if window_agent else []):
        app.include_router(router, prefix="/oracy")
    app.get("/oracy/plotly.js")(lambda: FileResponse(PLOTLY))
    app.mount("/oracy/static", StaticFiles(directory=STATIC))
    app.mount("/oracy/pictures", StaticFiles(directory=tasks.PICTURES))

    blocks = gr.Blocks(title="Oracy", analytics_enabled=False, fill_width=True)
    with blocks:
        frame.lay_out(blocks, services, practice.page, "/")
    for address, (page, section) in PAGES.items():
        with blocks.route(address[1:], address):
            frame.lay_out(blocks, services, page, section)
    theme = gr.themes.Base(font=["system-ui", "sans-serif"], font_mono=["monospace"])
    warnings.filterwarnings("ignore", "SSR mode is not supported")  # said even when it is off
    return gr.mount_gradio_app(
        app,
        blocks,
        "/",
        server_name=HOST,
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


def _refuse_form(_: Request, error: RequestValidationError) -> JSONResponse:
    return JSONResponse({"message": error.errors()[0]["msg"].removeprefix("Value error, ")}, 422)


def _listen(port: int | None) -> socket.socket:
    for candidate in [port] if port else [*USUAL_PORTS, 0]:
        with suppress(OSError):
            return socket.create_server((HOST, candidate))
    raise OracyError(f"Port {port} is in use or not allowed: choose another with --port")

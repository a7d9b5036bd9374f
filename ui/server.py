"""The app for one person: Gradio's pages and our own routes, on localhost."""

import socket
import threading
import warnings
import webbrowser
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from types import ModuleType

import gradio as gr
import uvicorn
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from filelock import FileLock, Timeout

from engine.bundle import Bundle
from engine.errors import OracyError
from storage import people
from storage.attempts import Attempts
from storage.database import Database, default_home
from storage.errors import NotFoundError, StorageError, TooLargeError
from storage.queue import Queue
from storage.recordings import Recordings
from ui.guard import guard
from ui.pages import history, practice, result
from ui.routes import routes
from ui.services import Services
from ui.worker import Worker

HOST = "127.0.0.1"
USUAL_PORTS = range(7860, 7880)
STATIC = Path(__file__).parent / "static"
STATUS = {NotFoundError: 404, TooLargeError: 413}
HEAD = """<link rel="stylesheet" href="/oracy/static/oracy.css">
<script type="module" src="/oracy/static/recorder.js"></script>"""


def serve(port: int | None, bundle_folder: Path | None, *, browser: bool) -> None:
    bundle, database = Bundle.open(bundle_folder), Database(default_home())
    try:
        # Two scorers on one queue would each take the other's work for a crash's leftovers.
        with FileLock(database.home / "app.lock", blocking=False), _listen(port) as listener:
            services = connect(database, bundle)
            services.recordings.forget_unsent()
            address = f"http://{HOST}:{listener.getsockname()[1]}"

            def announce() -> None:
                print(f"Oracy is at {address} (Ctrl+C stops it)", flush=True)
                services.worker.start()
                if browser:
                    threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

            config = uvicorn.Config(
                build(services, announce), log_level="warning", timeout_graceful_shutdown=1
            )
            with suppress(KeyboardInterrupt):
                uvicorn.Server(config).run([listener])
    except Timeout as error:
        raise OracyError(f"Oracy is already running with the data in {database.home}") from error


def connect(database: Database, bundle: Bundle) -> Services:
    worker = Worker(Queue(database), bundle)
    return Services(people.owner(database), Recordings(database), Attempts(database), worker)


def build(services: Services, on_start: Callable[[], None]) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        on_start()
        yield

    app = FastAPI(openapi_url=None, lifespan=lifespan)
    app.middleware("http")(guard)
    app.exception_handler(StorageError)(_refuse)
    app.include_router(routes(services))
    app.mount("/oracy/static", StaticFiles(directory=STATIC))

    pages = gr.Blocks(title="Oracy", analytics_enabled=False)
    with pages:
        _lay_out(practice, pages, services)
    with pages.route("History", "/history"):
        _lay_out(history, pages, services)
    with pages.route("Result", "/result", show_in_navbar=False):
        _lay_out(result, pages, services)
    theme = gr.themes.Base(
        primary_hue="indigo",
        font=["system-ui", "sans-serif"],
        font_mono=["ui-monospace", "monospace"],
    )
    warnings.filterwarnings("ignore", "SSR mode is not supported")  # said even when it is off
    return gr.mount_gradio_app(
        app,
        pages,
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


def _lay_out(page: ModuleType, pages: gr.Blocks, services: Services) -> None:
    gr.Navbar(main_page_name="Practice")
    page.lay_out(pages, services)


def _refuse(_: Request, error: StorageError) -> JSONResponse:
    return JSONResponse({"message": str(error)}, STATUS.get(type(error), 409))


def _listen(port: int | None) -> socket.socket:
    for candidate in [port] if port else [*USUAL_PORTS, 0]:
        with suppress(OSError):
            return socket.create_server((HOST, candidate))
    raise OracyError(f"Port {port} is in use or not allowed: choose another with --port")

import shutil
import socket
import threading
from pathlib import Path

import pytest
import uvicorn
from playwright.sync_api import Error, sync_playwright

from engine.bundle import Bundle
from storage.db.database import Database
from tests.servers import unavailable
from tests.speech import SENTENCE, say, write
from tests.ui.tab import built, client_of
from ui.services import Services


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """Its microphone hears one sentence, again and again."""
    folder = tmp_path_factory.mktemp("microphone")
    microphone = write(folder / "a.wav", say(SENTENCE, pause=0.6), rate=48000)
    flags = [
        "--ignore-certificate-errors",  # a download does not share its page's exception
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-audio-capture={microphone}",
    ]
    with sync_playwright() as playwright:
        own = Path(playwright.chromium.executable_path).exists()
        path = None if own else shutil.which("chromium")
        try:
            # With no channel Playwright starts its headless shell, which has no microphone.
            browser = playwright.chromium.launch(
                channel="chromium", executable_path=path, args=flags
            )
        except Error:
            unavailable("Chromium could not start: run `playwright install --with-deps chromium`")
        yield browser
        browser.close()


@pytest.fixture(scope="module")
def address():
    """The app in a thread, with no scorer. Tests give it their own services."""
    server = uvicorn.Server(uvicorn.Config(built(), lifespan="off", log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        (thread := threading.Thread(target=server.run, args=[[listener]])).start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()


@pytest.fixture
def services(tmp_path):
    return Services(Database(tmp_path / "home"), Bundle.open())


@pytest.fixture
def client(services):
    return client_of(services)

import socket
import threading

import pytest
import uvicorn

from engine.bundle import Bundle
from storage.db.database import Database
from tests.ui.running import chromium
from tests.ui.tab import built, client_of
from ui.services import Services


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("microphone")) as browser:
        yield browser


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

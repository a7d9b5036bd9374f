"""`oracy desktop`: the app in its own window, recording through sounddevice."""

import secrets
import threading
from pathlib import Path

from engine.errors import OracyError
from ui.desktop import microphone

NO_TOOLKIT = (
    'The window needs Qt. In Oracy\'s folder run `pip install ".[desktop]"`, '
    "or run `oracy` to use the browser."
)
NO_WINDOW = (
    "The window could not open. It needs a screen and, on Debian or Ubuntu, `sudo apt install "
    "libegl1 libnss3 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 "
    "libxkbcommon-x11-0 libxkbfile1`. Or run `oracy` to use the browser."
)


def run(bundle_folder: Path | None) -> None:
    microphone.portaudio()
    try:
        from ui.desktop import window
    except ModuleNotFoundError as error:
        raise OracyError(NO_TOOLKIT) from error
    except ImportError as error:  # a library of the system's
        raise OracyError(f"{NO_WINDOW} ({error})") from error
    application = window.start(NO_WINDOW)
    from ui.desktop import microphone_routes
    from ui.server.site import opened

    agent = f"Mozilla/5.0 OracyDesktop/{secrets.token_hex()}"
    with opened(None, bundle_folder) as site:
        server = site.server(lambda: None, [microphone_routes.routes(agent)])
        serving = threading.Thread(target=server.run, args=[[site.listener]], daemon=True)
        serving.start()  # until it is ready, the port holds the window's request
        window.show(application, site.address, agent, site.services.database.home / "window")
        server.should_exit = True
        serving.join()

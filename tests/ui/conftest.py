import shutil

import pytest
from playwright.sync_api import Error, sync_playwright

from tests.servers import unavailable
from tests.speech import SENTENCE, say, write


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """Its microphone hears one sentence, again and again."""
    folder = tmp_path_factory.mktemp("microphone")
    microphone = write(folder / "a.wav", say(SENTENCE, pause=0.6), rate=48000)
    flags = [
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-audio-capture={microphone}",
    ]
    with sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(
                executable_path=shutil.which("chromium"), args=flags
            )
        except Error:
            unavailable("Chromium could not start: install it and put it on PATH")
        yield browser
        browser.close()

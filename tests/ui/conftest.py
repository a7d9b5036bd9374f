import shutil
from pathlib import Path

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

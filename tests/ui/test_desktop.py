"""`oracy desktop` and `oracy record`, on a virtual screen, with PulseAudio playing a file."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from zipfile import ZipFile, is_zipfile

import psutil
import pytest
import soundfile
from playwright.sync_api import expect, sync_playwright

from tests.servers import free_port, unavailable, until
from tests.speech import SENTENCE, say, write
from tests.ui.browser.learner import record
from tests.ui.running import ORACY, QUICK, SLOW, Server, press

PROGRAMS = ("Xvfb", "pulseaudio", "paplay", "xdotool")
ALSA = """
pcm_type.pulse { }
pcm.!default { type pulse; device "unplugged.monitor" }
pcm.headset { type pulse; device "room.monitor" }
"""


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    """The usual microphone is silent. The one called headset hears `speak()`."""
    if not all(map(shutil.which, PROGRAMS)):
        unavailable(f"these need {', '.join(PROGRAMS)}")
    folder = tmp_path_factory.mktemp("room")
    (folder / "alsa.conf").write_text(ALSA)
    speech, line = write(folder / "a.wav", say(SENTENCE)), folder / "line"
    sound = {"PULSE_SERVER": f"unix:{line}", "ALSA_CONFIG_PATH": str(folder / "alsa.conf")}
    modules = [
        *(f"module-null-sink sink_name={name} norewinds=1" for name in ("room", "unplugged")),
        f"module-native-protocol-unix socket={line} auth-anonymous=1",
    ]
    options = ["-n", "--exit-idle-time=-1", "--use-pid-file=no", *(f"--load={m}" for m in modules)]
    own = {"HOME": str(folder), "XDG_RUNTIME_DIR": str(folder)}
    with running("pulseaudio", *options, env=os.environ | own) as pulse:
        while not line.exists() and pulse.poll() is None:
            time.sleep(0.1)

        def speak():
            subprocess.run(["paplay", "-d", "room", speech], env=os.environ | sound, check=True)

        yield sound, speak


def test_record_keeps_what_the_chosen_microphone_heard_and_scores_it(room, assessor, tmp_path):
    sound, speak = room
    options = ["--text", SENTENCE, "--device", "HEAD", "--json", "--scores-only"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with running(
        *ORACY, "record", *options, env=os.environ | sound, cwd=tmp_path, **pipes
    ) as oracy:
        assert any(b"Speak now" in line for line in oracy.stderr)
        speak()
        result = json.loads(oracy.communicate(b"\n", timeout=SLOW / 1000)[0])
    assert result["answers"][0]["percent_correct"] == 100
    (kept,) = tmp_path.glob("recording-*.wav")
    assert soundfile.info(kept).duration == pytest.approx(
        result["answers"][0]["duration"], abs=0.02
    )


@pytest.mark.parametrize(
    ("options", "message"), [(["--device", "x-ray"], "headset"), (["--out", "old.wav"], "exists")]
)
def test_record_refuses_a_wrong_call_and_overwrites_nothing(room, tmp_path, options, message):
    (tmp_path / "old.wav").write_text("mine")
    done = subprocess.run(
        [*ORACY, "record", *options], env=os.environ | room[0], cwd=tmp_path, capture_output=True
    )
    assert (done.returncode, message in done.stderr.decode()) == (2, True)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("command", "lacking", "advice"),
    [
        ("record", "ctypes.util.find_library = lambda _: None", "libportaudio2"),
        ("desktop", "ctypes.util.find_library = lambda _: None", "libportaudio2"),
        ("desktop", "sys.modules['PySide6'] = None", ".[desktop]"),
        ("desktop", "os.environ.update(DISPLAY='', QT_QPA_PLATFORM='xcb')", "needs a screen"),
    ],
)
def test_a_command_says_what_to_install(room, command, lacking, advice):
    program = f"import ctypes.util, os, sys; {lacking}; import app; app.main()"
    done = subprocess.run(
        [sys.executable, "-c", program, command],
        cwd=ORACY[1].parent,
        env=os.environ | room[0],
        capture_output=True,
        text=True,
    )
    assert (done.returncode, advice in done.stderr, "Traceback" in done.stderr) == (2, True, False)


def test_the_window_records_through_sounddevice_and_closing_it_stops_all(room, assessor, tmp_path):
    sound, speak = room
    debugger = f"127.0.0.1:{free_port()}"
    with running("Xvfb", "-displayfd", "1", stdout=subprocess.PIPE, text=True) as screen:
        window = {
            "DISPLAY": f":{screen.stdout.readline().strip()}",
            "QT_QPA_PLATFORM": "xcb",
            "QTWEBENGINE_REMOTE_DEBUGGING": debugger,
        }
        if os.geteuid() == 0:  # Chromium's sandbox refuses root
            window["QTWEBENGINE_DISABLE_SANDBOX"] = "1"
        app = Server(tmp_path, "desktop", **sound, **window)
        try:
            find = ["xdotool", "search", "--sync", "--onlyvisible", "--name", "^Oracy$"]
            subprocess.run(find, env=app.environment, check=True, timeout=60)
            with sync_playwright() as playwright:
                browser = playwright.chromium.connect_over_cdp(
                    f"http://{debugger}", no_defaults=True
                )
                read_aloud(page := browser.contexts[0].pages[0], app.address, speak)
                export(page, app, tmp_path / "export.zip")
            processes = psutil.Process(app.process.pid).children(recursive=True)
            subprocess.run(
                [*find, "windowfocus", "--sync", "key", "--window", "0", "ctrl+q"],
                env=app.environment,
                check=True,
            )
            assert app.process.wait(30) == 0
            assert psutil.wait_procs(processes, 10)[1] == []
        finally:
            app.kill()


def read_aloud(page, address, speak):
    page.set_default_timeout(QUICK)
    expect(page.locator("h1")).to_have_text("Practise your spoken English")
    page.goto(f"{address}/task?id=read-town")
    page.get_by_text("Check your microphone").click()
    page.get_by_label("Microphone").select_option("headset")
    # Loading could hold up the thread that reads the microphone.
    expect(page.get_by_text("You can record meanwhile")).to_be_hidden(timeout=SLOW)
    record(page)
    expect(page.get_by_text("Recording", exact=True)).to_be_visible()
    speak()
    press(page, "Send now")
    expect(page.locator(".figures")).to_contain_text("Words correct: 100%", timeout=SLOW)
    page.wait_for_function("document.querySelector('audio').duration > 2")


def export(page, app, path):
    """The window asks where to save it."""
    page.get_by_role("link", name="change person").click()
    page.get_by_role("link", name="Export all my data").click(no_wait_after=True)
    dialog = ["search", "--sync", "--onlyvisible", "--name", "^Save$", "windowfocus", "--sync"]
    for step in (dialog, ["key", "ctrl+a"], ["type", path], ["key", "Return"]):
        subprocess.run(["xdotool", *step], env=app.environment, check=True, timeout=60)
    until(lambda: is_zipfile(path))
    with ZipFile(path) as zipped:
        assert any(name.endswith(".wav") for name in zipped.namelist())

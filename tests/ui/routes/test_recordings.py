"""The routes that save, play and send a learner's recordings."""

import io
from datetime import timedelta

import numpy as np
import pytest
import soundfile

from engine.whisper.encoder import Encoder
from storage.attempts.queue import Queue
from storage.db.tables import now
from storage.people import rate_limits
from tests.speech import RICH, SENTENCE, say, silence, write
from tests.ui.sending import BREAD, me, upload
from ui import tasks


@pytest.mark.parametrize(
    ("sent", "served"),
    [("audio/webm;codecs=opus", "audio/webm"), ("text/html", "application/octet-stream")],
)
def test_a_recording_comes_back_as_it_arrived_and_never_as_a_page(client, sent, served):
    response = client.get(f"/oracy/recordings/{upload(client, b'<script>', sent)}")
    assert (response.content, response.headers["content-type"]) == (b"<script>", served)


def test_an_oversized_upload_is_refused_before_it_is_sent(client):
    response = client.post(
        "/oracy/recordings", json={"name": "a", "media_type": "", "size": 10**10}
    )
    assert (response.status_code, "500 MB" in response.json()["message"]) == (413, True)


def test_an_uploaded_file_that_is_not_sound_is_refused_at_once_and_not_kept(client, services):
    name = client.post(
        "/oracy/recordings", json={"name": "a.mp3", "media_type": "", "size": 6}
    ).json()["id"]
    first, last = (
        client.put(f"/oracy/recordings/{name}?offset={n}", content=b"abc") for n in (0, 3)
    )
    assert (first.status_code, last.status_code) == (204, 415)
    assert "could not read" in last.json()["message"]
    assert list(services.database.recordings.iterdir()) == []


def test_a_recording_plays_whole_in_parts_or_one_word_of_it(client, tmp_path):
    name = upload(client, write(tmp_path / "a.m4a", say(SENTENCE)).read_bytes())
    whole = client.get(f"/oracy/recordings/{name}/sound").content
    part = client.get(f"/oracy/recordings/{name}/sound", headers={"range": "bytes=100-199"})
    assert (part.status_code, part.content) == (206, whole[100:200])
    clip = client.get(f"/oracy/recordings/{name}/sound?start=1&end=1.5").content
    samples, cut = (soundfile.read(io.BytesIO(wav))[0] for wav in (whole, clip))
    assert (cut == samples[16000:24000]).all()


def test_a_recording_that_is_too_long_is_refused_without_queueing(client, services, tmp_path):
    ten = write(tmp_path / "ten.flac", silence(590)).read_bytes()
    over = write(tmp_path / "over.flac", silence(610)).read_bytes()
    for sounds, message in (([over], "10 minutes"), ([ten] * 3, "20 minutes in all")):
        task = BREAD | {"prompts": ["Why?"] * len(sounds)}
        new = {"task": task, "recordings": [upload(client, sound) for sound in sounds]}
        assert message in client.post("/oracy/attempts", json=new).json()["message"]
    assert (len(services.recordings.unsent(me(services))), Queue(services.database).take()) == (
        4,
        None,
    )


def test_past_the_limit_for_a_minute_an_attempt_waits_and_is_not_lost(
    client, services, monkeypatch
):
    for _ in range(31):
        new = {"task": BREAD, "recordings": [upload(client, b"a")]}
        reply = client.post("/oracy/attempts", json=new)
    assert (reply.status_code, "30 attempts a minute" in reply.json()["message"]) == (429, True)
    assert len(services.attempts.history(me(services), 0, 99)) == 30
    monkeypatch.setattr(rate_limits, "MAX_RECORDINGS", 31)
    assert client.post("/oracy/recordings", json={"name": "", "media_type": ""}).status_code == 429
    monkeypatch.setattr(rate_limits, "now", lambda: now() + timedelta(seconds=61))
    assert client.post("/oracy/attempts", json=new).status_code == 200


@pytest.mark.parametrize(("channels", "says_so"), [(1, False), (2, True)])
def test_a_recording_is_heard_as_it_is_made_and_scores_as_its_upload(
    client, services, assessor, tmp_path, monkeypatch, channels, says_so
):
    sound = np.resize(say(RICH), 23 * 16000)
    sound = np.stack([sound, 0.7 * np.roll(sound, 3)]) if channels == 2 else sound
    file = write(tmp_path / "a.webm", sound, "libopus", 48000, options={"live": "1"}).read_bytes()
    worker, encoded, encode = services.worker, [], Encoder.encode
    worker._ready = worker._downloaded = worker._preloaded = True
    monkeypatch.setattr(Encoder, "encode", lambda *a: encoded.append(a) or encode(*a))
    name, step = upload(client, file[:100]), len(file) // 23
    for offset in range(100, len(file), step):
        last = says_so and offset + step >= len(file)
        client.put(
            f"/oracy/recordings/{name}?offset={offset}&last={last}", content=file[offset:][:step]
        )
        worker.work(assessor)
    assert len(encoded) == 1 + says_so
    sent = client.post("/oracy/attempts", json={"task": BREAD, "recordings": [name]}).json()
    worker.work(assessor)
    assert len(encoded) == 2
    saved = services.attempts.get(me(services), sent["id"])
    assert saved.result.feedback.source == "speechllm"
    assert saved.result == assessor.assess(tasks.with_samples(saved.for_scoring))


def test_a_task_that_could_not_be_scored_is_refused_and_its_recording_kept(client, services):
    new = {"task": BREAD | {"part": 2, "prompts": ["—"]}, "recordings": [upload(client, b"a")]}
    assert "no English words" in client.post("/oracy/attempts", json=new).json()["message"]
    assert len(services.recordings.unsent(me(services))) == 1

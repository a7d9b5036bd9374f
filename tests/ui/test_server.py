import csv
import io
import json
import re
from datetime import timedelta
from zipfile import ZipFile

import numpy as np
import pytest
import soundfile
from fastapi.testclient import TestClient

from engine.assessor import Scores
from engine.bundle import Bundle
from engine.result import AnswerResult, Assessment, Feedback
from engine.whisper.encoder import Encoder
from storage.attempts.queue import Queue
from storage.db.database import Database
from storage.db.tables import now
from storage.people import rate_limits
from tests.labelled import findings, word
from tests.speech import RICH, SENTENCE, say, silence, write
from tests.ui.attempts import answer, levelled
from ui import tasks
from ui.pages import frame
from ui.pages.index import PAGES
from ui.server.app import build
from ui.services import COOKIE, Services

BREAD = tasks.find("bread").task.model_dump()


@pytest.fixture
def services(tmp_path):
    return Services(Database(tmp_path / "home"), Bundle.open())


@pytest.fixture(scope="module")
def app():
    return build(None, lambda: None, window_agent="the window")


@pytest.fixture
def client(app, services):
    app.state.services = services
    return TestClient(app, base_url="http://127.0.0.1:7860")


def me(services):
    return services.people.add_first()[0]


def drawn(services, address, **query):
    return "".join(frame.draw(services, PAGES[address], {COOKIE: me(services).id}, query)[0])


def upload(client, content, media_type="audio/webm;codecs=opus"):
    name = client.post(
        "/oracy/recordings", json={"name": 'é"\r\n.webm', "media_type": media_type}
    ).json()["id"]
    assert client.put(f"/oracy/recordings/{name}?offset=0", content=content).status_code == 204
    return name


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


@pytest.mark.parametrize(
    "headers", [{"host": "other.example"}, {"origin": "http://other.example"}, {"origin": "null"}]
)
def test_other_sites_are_refused(client, headers):
    assert client.get("/config").status_code == 200
    assert client.get("/config", headers=headers).status_code == 403


def test_gradios_own_uploads_are_shut(client):
    assert client.post("/gradio_api/upload", files={"files": b"abc"}).status_code == 404


def test_a_scoring_fault_keeps_the_recording_and_offers_another_try(client, services):
    class Broken:
        transcriber = None

        def score(self, attempt, ahead):
            raise MemoryError

    sent = client.post(
        "/oracy/attempts", json={"task": BREAD, "recordings": [upload(client, b"abc")]}
    )
    services.worker.work(Broken())
    saved = services.attempts.get(me(services), sent.json()["id"])
    assert saved.recordings[0].path.read_bytes() == b"abc"
    assert "Score it again" in drawn(services, "/result", attempt=saved.id)
    client.post(f"/oracy/attempts/{saved.id}/retry")
    assert services.attempts.get(me(services), saved.id).state == "waiting"


def test_each_sees_their_place_and_every_score_comes_before_any_feedback(client, services):
    result = levelled(3, 3, feedback=Feedback()).result.but(answers=(AnswerResult(),))
    places, seen = [], []

    class Slow:
        transcriber = None

        def score(self, attempt, ahead):
            pages = (drawn(services, "/result", attempt=name) for name in names)
            places.append(["".join(re.findall(r"number (\d) in the queue", p)) for p in pages])
            return Scores(result, findings(word("think", "TH")))

        @property
        def explainer(self):
            seen.append([services.attempts.get(me(services), name) for name in names])
            seen.append(drawn(services, "/result", attempt=names[0]))
            raise MemoryError

    sent = ({"task": BREAD, "recordings": [upload(client, b"abc")]} for _ in range(3))
    names = [client.post("/oracy/attempts", json=one).json()["id"] for one in sent]
    services.worker._downloaded = services.worker._preloaded = True
    services.worker.work(Slow())
    assert places == [["", "2", "3"], ["", "", "2"], ["", "", ""]]
    assert [(saved.result.score, saved.finished) for saved in seen[0]] == [(3, False)] * 3
    assert "Writing more feedback" in seen[1]
    saved = services.attempts.get(me(services), names[1])
    assert (saved.state, saved.result.feedback.source) == ("done", "composed")
    assert "&#34;think&#34;" in drawn(services, "/result", attempt=saved.id)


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
    assert saved.result == assessor.assess(saved.for_scoring)


def sent(client, services, text, title="Task"):
    """A scored answer with these words."""
    task = BREAD | {"title": title, "prompts": [title], "description": title}
    reply = client.post(
        "/oracy/attempts", json={"task": task, "recordings": [upload(client, b"a")]}
    )
    words = [word(w, "AH", start=n) for n, w in enumerate(text.split())]
    result = Assessment(bundle="b", part=4, answers=[answer(*words).but(transcript=text)])
    queue = Queue(services.database)
    queue.save(queue.take(), result, "")
    return reply.json()["id"]


def test_text_stays_text(client, services):
    tag = '"><img/src=x>'
    services.people.rename(me(services), tag)
    name = sent(client, services, f"{tag} {tag} {tag}", title=tag)
    pages = [
        drawn(services, "/result", attempt=name),
        drawn(services, "/task", again=name),
        drawn(services, "/task", question=tag),
        *(drawn(services, address) for address in ("/history", "/progress", "/people")),
        client.get(f"/oracy/attempts/{name}/answers/0/words/1", params={"text": tag}).text,
    ]
    assert [("img/src=x" in page, "<img/" in page) for page in pages] == [(True, False)] * 7


def test_a_recording_plays_whole_in_parts_or_one_word_of_it(client, tmp_path):
    name = upload(client, write(tmp_path / "a.m4a", say(SENTENCE)).read_bytes())
    whole = client.get(f"/oracy/recordings/{name}/sound").content
    part = client.get(f"/oracy/recordings/{name}/sound", headers={"range": "bytes=100-199"})
    assert (part.status_code, part.content) == (206, whole[100:200])
    clip = client.get(f"/oracy/recordings/{name}/sound?start=1&end=1.5").content
    samples, cut = (soundfile.read(io.BytesIO(wav))[0] for wav in (whole, clip))
    assert (cut == samples[16000:24000]).all()


@pytest.mark.parametrize(
    ("text", "meant", "message"),
    [
        ("sink", "one two three four", "at most 3"),
        ("sink", "思考", "English letters"),
        ("another", "think", "has changed"),
    ],
)
def test_a_bad_fix_is_refused_and_loses_nothing(client, services, text, meant, message):
    name = sent(client, services, "I sink so")
    route = f"/oracy/attempts/{name}/answers/0/words/1/fix?text={text}"
    assert message in client.post(route, json={"meant": meant}).json()["message"]
    assert services.attempts.get(me(services), name).result.answers[0].transcript == "I sink so"


def test_a_task_that_could_not_be_scored_is_refused_and_its_recording_kept(client, services):
    new = {"task": BREAD | {"part": 2, "prompts": ["—"]}, "recordings": [upload(client, b"a")]}
    assert "no English words" in client.post("/oracy/attempts", json=new).json()["message"]
    assert len(services.recordings.unsent(me(services))) == 1


def test_each_name_has_its_own_data_and_an_old_page_cannot_act_for_the_next(client, services):
    first, name = me(services), sent(client, services, "I sink so")
    recording = services.attempts.get(first, name).recordings[0].id
    client.post("/oracy/people", json={"name": "Second"})
    for route in (f"recordings/{recording}", f"people/{first.id}/export"):
        assert client.get(f"/oracy/{route}").status_code == 404
    assert client.post(f"/oracy/attempts/{name}/delete").status_code == 404
    assert client.post("/oracy/me/delete", headers={"X-Oracy-Person": first.id}).status_code == 409
    client.cookies.clear()
    assert client.post("/oracy/me/delete").status_code == 409
    assert len(services.people.everyone()) == 2
    assert "Who is practising?" in frame.draw(services, PAGES["/history"], {}, {})[0][1]


@pytest.mark.parametrize("others", [["Second"], ["Second", "Third"]])
def test_deleting_yourself_asks_who_is_practising(client, services, others):
    first = me(services)
    for name in others:
        services.people.add(name)
    client.post(f"/oracy/people/{first.id}/choose")
    client.post("/oracy/me/delete")
    page = "".join(frame.draw(services, PAGES["/history"], dict(client.cookies), {})[0])
    assert ("Who is practising?" in page, 'class="who"' in page) == (True, False)
    assert client.post("/oracy/me/delete").status_code == 409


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


@pytest.mark.parametrize("address", ["/history", "/research"])
def test_a_later_page_of_a_list_opens(client, address):
    first, second = (client.get(address + query) for query in ("", "?page=2"))
    assert (second.status_code, second.text) == (200, first.text)


def test_an_export_has_every_recording_and_result(client, services):
    name = sent(client, services, "I sink so", title="=1+1 é")
    route = f"/oracy/attempts/{name}/answers/0/words/1/tries?text=sink"
    client.post(route, json={"recording": upload(client, b"word")})
    upload(client, b"unsent")
    zipped = ZipFile(io.BytesIO(client.get(f"/oracy/people/{me(services).id}/export").content))
    sounds = [zipped.read(file) for file in zipped.namelist() if file.endswith(".webm")]
    assert sounds == [b"a", b"word", b"unsent"]
    (row,) = csv.DictReader(io.StringIO(zipped.read("attempts.csv").decode("utf-8-sig")))
    assert (row["task"], row["transcript"]) == ("'=1+1 é", "I sink so")
    stored = json.loads(zipped.read(f"{row['folder']}/attempt.json"))["result"]
    assert Assessment(**stored) == services.attempts.get(me(services), name).result


def test_only_the_window_reaches_the_computers_microphone(client, monkeypatch):
    monkeypatch.setattr("ui.desktop.microphone.devices", lambda: {"Headset": 0})
    assert client.post("/oracy/microphone", json={"device": ""}).status_code == 404
    assert client.get("/oracy/microphone").status_code == 404
    assert client.get("/oracy/microphone", headers={"user-agent": "the window"}).json() == [
        "Headset"
    ]

"""`/score`, through the real `gradio_client`."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest
import uvicorn
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError

from engine.bundle import Bundle
from storage.db.database import Database
from tests.school import stored
from tests.speech import SENTENCE, say, write
from tests.ui.tab import built, client_of, events
from ui import tasks
from ui.server import score_api
from ui.services import Services


@pytest.fixture(scope="module")
def services(assessor, tmp_path_factory):
    services = Services(Database(tmp_path_factory.mktemp("home")), Bundle.open())
    with ThreadPoolExecutor(1) as scorer:
        services.worker.ask = lambda job: scorer.submit(job, assessor)
        yield services


@pytest.fixture(scope="module")
def client(services):
    built().state.services = services
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(built(), log_level="warning"))
        (serving := threading.Thread(target=server.run, args=[[listener]])).start()
        client = Client(f"http://127.0.0.1:{listener.getsockname()[1]}", verbose=False)
        yield client
        client.close()
        server.should_exit = True
        serving.join()


@pytest.fixture
def score(client):
    return partial(client.predict, api_name="/score")


@pytest.fixture(scope="module")
def audio(tmp_path_factory):
    return write(tmp_path_factory.mktemp("audio") / "a.wav", say(SENTENCE))


def uploads():
    return list(score_api.UPLOADS.glob("*/audio"))


def test_it_is_the_only_endpoint_that_is_listed(client):
    (name, endpoint), *others = client.view_api(return_format="dict")["named_endpoints"].items()
    parameters = [one["parameter_name"] for one in endpoint["parameters"]]
    assert (name, parameters, others) == (
        "/score",
        ["audio", "question", "text", "part", "task"],
        [],
    )


def test_it_gives_what_python_gives_and_keeps_nothing(score, assess, audio, services):
    before = stored(services.database)
    found = score(audio=handle_file(audio), text=SENTENCE)
    assert found == assess(audio, scores_only=False, text=SENTENCE).model_dump(mode="json")
    assert (found["part"], uploads(), stored(services.database)) == (2, [], before)
    assert not list(services.database.home.glob("recordings/*"))


def test_one_file_can_be_sent_twice_at_once(client, tmp_path):
    (broken := tmp_path / "a.wav").write_text("not sound")
    jobs = [client.submit(handle_file(broken), "Why?", api_name="/score") for _ in range(2)]
    assert [job.result()["reason"] for job in jobs] == ["unreadable"] * 2


@pytest.mark.parametrize(
    ("given", "part", "question"),
    [
        ({}, 4, tasks.find("bread").answer(0, Path()).question),
        ({"question": "Why?", "part": 3}, 3, "Why?"),
    ],
)
def test_a_task_gives_the_part_and_question_that_are_not_given(given, part, question):
    asked = {"question": None, "text": None, "part": None} | given
    attempt = score_api._attempt(Path("a.wav"), task_id="bread", **asked)
    assert (attempt.part, attempt.answers[0].question) == (part, question)
    assert attempt.samples and attempt.phrases == tasks.find("bread").phrases


@pytest.mark.parametrize(
    ("wrong", "message"),
    [({"part": 9}, "part"), ({"task": "none"}, "no task called"), ({"part": 2}, "give the text")],
)
def test_a_wrong_call_says_why_and_keeps_nothing(score, audio, wrong, message):
    with pytest.raises(AppError, match=message):
        score(audio=handle_file(audio), question="Why?", **wrong)
    assert uploads() == []


def test_a_file_that_was_not_uploaded_is_neither_read_nor_deleted(score, audio):
    for named in (str(audio), {"path": str(audio)}):
        with pytest.raises(AppError):
            score(audio=named, question="Why?")
    assert audio.exists()


@pytest.mark.parametrize("route", ["run/predict", "queue/join"])
def test_no_input_makes_the_server_fetch_a_url(services, route):
    data = [[handle_file("http://127.0.0.1:9/a.wav")], "Why?", "", 3, ""]
    asked = {"data": data, "fn_index": events()["score"]["id"], "session_hash": "a"}
    reply = client_of(services).post(f"/gradio_api/{route}", json=asked)
    assert (reply.status_code, reply.json()) == (400, {"message": score_api.NOT_UPLOADED})


def test_an_upload_is_private_until_it_is_scored(services):
    reply = client_of(services).post(score_api.UPLOAD, files={"files": b"abc"})
    (path,) = map(Path, reply.json())
    assert (path.read_bytes(), path.parent.stat().st_mode & 0o77) == (b"abc", 0)
    path.unlink()

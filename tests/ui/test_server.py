import pytest
from fastapi.testclient import TestClient

from engine.bundle import Bundle
from engine.explainer import Scores
from engine.result import Assessment, Feedback
from storage.database import Database
from tests.labelled import findings, word
from ui import server, views
from ui.tasks import bank


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    return server.connect(Database(tmp_path_factory.mktemp("home")), Bundle.open())


@pytest.fixture(scope="module")
def client(services):
    return TestClient(server.build(services, lambda: None), base_url="http://127.0.0.1:7860")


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
        def score(self, attempt):
            raise MemoryError

    sent = client.post(
        "/oracy/attempts", json={"task": "bread", "recordings": [upload(client, b"abc")]}
    )
    while services.worker._score_next(Broken(), ""):
        pass
    saved = services.attempts.get(services.person, sent.json()["id"])
    assert saved.recordings[0].path.read_bytes() == b"abc"
    assert "Score it again" in views.render("summary", attempt=saved)
    client.post(f"/oracy/attempts/{saved.id}/retry", follow_redirects=False)
    assert services.attempts.get(services.person, saved.id).state == "waiting"


def test_every_score_is_saved_before_any_feedback_and_outlives_its_failure(tmp_path):
    services = server.connect(Database(tmp_path), Bundle.open())
    client = TestClient(server.build(services, lambda: None), base_url="http://127.0.0.1:7860")
    result = Assessment(bundle="b", part=4, score=3, feedback=Feedback())
    seen = []

    class Slow:
        def score(self, attempt):
            return Scores(result, findings(word("think", "TH")))

        @property
        def explainer(self):
            seen.append([services.attempts.get(services.person, name) for name in names])
            raise MemoryError

    sent = ({"task": "bread", "recordings": [upload(client, b"abc")]} for _ in range(2))
    names = [client.post("/oracy/attempts", json=one).json()["id"] for one in sent]
    services.worker._downloaded = services.worker._preloaded = True
    services.worker._work(Slow(), "")
    assert [(saved.result.score, saved.state) for saved in seen[0]] == [(3, "running")] * 2
    assert "Writing more feedback" in views.render("feedback", attempt=seen[0][0])
    saved = services.attempts.get(services.person, names[1])
    assert (saved.state, saved.result.feedback.source) == ("done", "composed")
    assert "&#34;think&#34;" in views.render("feedback", attempt=saved)


def test_each_part_has_tasks_of_its_shape():
    assert len({task.id for task in bank().tasks}) == len(bank().tasks)
    for part, prompts in {1: 6, 2: 8, 3: 1, 4: 1, 5: 5}.items():
        assert [len(task.prompts) for task in bank().of_part(part)] == [prompts] * 3


def test_text_stays_text():
    html = views.task(bank().tasks[0].model_copy(update={"prompts": ("<img src=x>",)}))
    assert "&lt;img src=x&gt;" in html

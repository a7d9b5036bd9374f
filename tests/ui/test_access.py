"""Every row of the tables in `access.py`, against every role and nobody."""

import gc
import json
import re
import shutil
from concurrent.futures import Future
from types import SimpleNamespace
from uuid import uuid4

import numpy as np
import pytest
from fastapi import APIRouter
from fastapi.routing import iter_route_contexts
from fastapi.testclient import TestClient

from engine.audio.samples import as_wav
from engine.bundle import Bundle
from engine.research.inside import Outcome
from storage.attempts.mock_tests import MockTests
from storage.classes.written_tasks import WrittenTasks
from storage.db.database import Database
from storage.people.people import People
from tests.school import PASSWORD, TALK, School, result
from tests.ui.access import (
    ANA,
    CLASSMATE,
    COLLEAGUE,
    EVERYBODY,
    GRADIO_OPEN,
    LEARNERS,
    NOBODY,
    PUBLIC_FOLDERS,
    RESEARCHER,
    ROUTES,
    TEACHER,
    VISITS,
)
from ui.pages.index import PAGES
from ui.routes.acting import check_rules
from ui.scoring.inspections import VIEWS
from ui.server import guard
from ui.server.app import build
from ui.services import SESSION, Services

ADDRESS = "https://school.test"
SOUND = as_wav(np.sin(np.arange(16000, dtype=np.float32)))


class Voice:
    def read(self, _):
        return SOUND

    say = read


class Inspections:
    def of(self, _):
        return SimpleNamespace(done=dict.fromkeys(VIEWS, "No models here."))

    def what_if(self, *_, **__):
        (future := Future()).set_result(Outcome(3, 3, 3, None))
        return future


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """The data folder, the ids in it, and each person's cookie."""
    school = School(Database(tmp_path_factory.mktemp("world")), ("Ana Secret", "Ben Private"))
    (ana, ben), teacher, database = school.learners, school.teacher, school.database
    people = {ANA: ana, CLASSMATE: ben, TEACHER: teacher, COLLEAGUE: school.invited("Colleague")}
    people[RESEARCHER] = school.invited("Researcher", "researcher")
    tokens = {role: school.tokens.get(person.id) for role, person in people.items()}
    for role in LEARNERS:
        tokens[role] = school.accounts.change_password(people[role], PASSWORD)
    school.enrolment.change(teacher, school.class_id, ana.id, ana.name, child=True)
    People(database).agree(ben, agreed=True)
    written = WrittenTasks(database)
    task = TALK.model_copy(update={"id": "", "picture": written.add_picture(teacher, b"webp")})
    assignment = school.set(task)
    handed = school.hand_in(ana, assignment, result(3, "I think confidential"), sound=SOUND)
    shared = school.hand_in(ben, assignment, 3, sound=SOUND, name="Ben Private.wav")
    school.mark(shared, 2, "Well done, Ben Private")
    ids = {
        "code": school.register.school_class.code,
        "invitation": school.accounts.invite(teacher, "teacher"),
        "person_id": ana.id,
        "ben_id": ben.id,
        "third_id": school.invited("Third").id,
        "class_id": school.class_id,
        "task_id": written.save(teacher, task),
        "picture_id": task.picture,
        "assignment_id": assignment.id,
        "attempt_id": school.hand_in(ana, None, result(3, "I think confidential"), sound=SOUND),
        "handed_id": handed,
        "shared_id": shared,
        "sent_id": school.attempts.get(ana, handed).recordings[0].id,
        "recording_id": school.record(ana, task=TALK),
        "upload_id": school.record(teacher),
        "test_id": MockTests(database).begin(ana, [TALK]),
        "kind": "csv",
        "number": "0",
        "place": "1",
    }
    database.engine.dispose()
    return database.home, ids, tokens


@pytest.fixture(scope="module")
def client(world, tmp_path_factory):
    home = shutil.copytree(world[0], tmp_path_factory.mktemp("school"), dirs_exist_ok=True)
    services = Services(Database(home), Bundle.open(), ADDRESS)
    services.voice, services.worker._ready = Voice(), True
    services.inspections = Inspections()
    app = build(services, lambda: None, window_agent="testclient")
    with TestClient(app, base_url=ADDRESS, raise_server_exceptions=False) as client:
        yield client


@pytest.fixture
def act(client, world):
    """Puts the data back as it was, and gives the client of that role."""

    def act(role):
        (database := client.app.state.services.database).engine.dispose()
        shutil.copytree(world[0], database.home, dirs_exist_ok=True)
        client.cookies.clear()
        if role != NOBODY:
            client.cookies.set(SESSION, world[2][role])
        return client

    return act


def filled(text, ids):
    return re.sub(r"{(\w+)}", lambda name: ids[name[1]], text)


def shape(path):
    return re.sub(r"{[\w:]+}", "x", path.partition("?")[0])


def stored(client):
    home = client.app.state.services.database.home
    files = (home / "oracy.sqlite3", *home.glob("recordings/*"))
    return {path: path.read_bytes() for path in files}


def gradio(client):
    return client.app.routes[-1].app


def join(client, address, name="show"):
    path, _, query = address.partition("?")
    events = gradio(client).get_blocks().fns.items()
    (index,) = (n for n, event in events if (event.page, event.name) == (path[1:], name))
    asked = {"data": [], "fn_index": index, "session_hash": uuid4().hex}
    assert client.post(f"{guard.JOIN}?{query}", json=asked).status_code == 200
    return asked["session_hash"]


def received(client, session):
    return client.get(f"{guard.DATA}?session_hash={session}").text


def visit(client, address):
    """As a browser does, through Gradio's queue."""
    lines = received(client, join(client, address)).splitlines()
    messages = [json.loads(line.removeprefix("data: ")) for line in lines if line]
    assert all(message.get("success", True) for message in messages)
    return "".join(next(m for m in messages if m["msg"] == "process_generating")["output"]["data"])


def test_the_tables_have_every_route_page_and_event(client):
    found = set()
    for route in iter_route_contexts(client.app.routes[:-1]):
        if route.path not in PUBLIC_FOLDERS:
            found |= {f"{method} {shape(route.path)}" for method in route.methods}
    assert found == {shape(row.replace(" ", " /oracy/")) for row in ROUTES}
    events = [(f"/{event.page}", event.name) for event in gradio(client).get_blocks().fns.values()]
    pages = {shape(address) for address in VISITS}
    assert sorted(events) == sorted((page, name) for page in pages for name in ("show", "report"))


def test_a_route_with_no_rule_stops_the_app_from_starting():
    router = APIRouter()
    router.get("/new")(lambda: None)
    with pytest.raises(TypeError, match="no rule"):
        check_rules(router)


@pytest.mark.parametrize("row", ROUTES)
def test_who_may_call_a_route(act, world, row):
    (method, path), (allowed, body), ids = row.split(), ROUTES[row], world[1]
    content = body if isinstance(body, bytes) else filled(json.dumps(body), ids)
    through = []
    for role in EVERYBODY:
        before = stored(client := act(role))
        reply = client.request(
            method,
            f"/oracy/{filled(path, ids)}",
            content=content,
            headers={"content-type": "application/json"},
        )
        if reply.is_success:
            through.append(role)
        else:
            assert reply.status_code in ((401, 403) if role == NOBODY else (403, 404, 409))
            assert (list(reply.json()), stored(client) == before) == (["message"], True)
    assert set(through) == set(allowed)


@pytest.mark.parametrize("address", VISITS)
def test_who_is_shown_a_page(act, world, address):
    pages = {role: visit(act(role), filled(address, world[1])) for role in EVERYBODY}
    refusal = re.compile('id="problem"|<h1>Sign in</h1>')
    assert {role for role, page in pages.items() if not refusal.search(page)} == set(
        VISITS[address]
    )
    for role in (NOBODY, CLASSMATE, COLLEAGUE, RESEARCHER):
        assert not re.search("Secret|confidential", pages[role])
    assert not re.search("Private|7B|Teacher", pages[RESEARCHER])


def test_a_stranger_is_not_told_why_the_models_will_not_load(act, monkeypatch):
    client = act(NOBODY)
    monkeypatch.setattr(type(client.app.state.services.worker), "status", "no /home/file")
    assert "/home/file" not in received(client, join(client, "/", "report"))


def test_the_rest_of_gradio_is_shut(act):
    client, answering = act(TEACHER), set()
    for route in iter_route_contexts(gradio(client).routes):
        for method in route.methods - {"HEAD"}:
            reply = client.request(method, shape(route.path), follow_redirects=False)
            if reply.content != b'{"message":"Not found"}':
                answering.add(shape(route.path))
    assert answering == GRADIO_OPEN | set(PAGES)


def test_a_page_goes_only_to_the_browser_that_asked_for_it(act, world):
    session = join(client := act(ANA), filled("/result?attempt={handed_id}", world[1]))
    pages = []
    for cookie in ("", world[2][CLASSMATE], world[2][ANA]):
        client.cookies.set(SESSION, cookie)
        pages.append(received(client, session))
    assert ["confidential" in page for page in pages] == [False, False, True]


def test_gradio_keeps_no_copy_of_a_page(act, world):
    def kept():
        gc.collect()
        inside = (one for holder in gc.get_objects() for one in gc.get_referents(holder))
        return any(
            isinstance(text, str) and world[1]["sent_id"] + "/sound" in text for text in inside
        )

    page = visit(act(ANA), filled("/result?attempt={handed_id}", world[1]))
    held = [page]
    assert kept()
    del page, held
    assert not kept()

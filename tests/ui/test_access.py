"""Every route and page of a school, against every role and nobody.

The tables are written out here, apart from the rules in the source. Each asks about one learner,
Ana, who has not agreed to research, and about her class.
"""

import gc
import io
import json
import re
import shutil
from concurrent.futures import Future
from dataclasses import replace
from types import SimpleNamespace
from uuid import uuid4

import numpy as np
import pytest
from fastapi import APIRouter
from fastapi.routing import iter_route_contexts
from fastapi.testclient import TestClient
from PIL import Image

from engine.audio import as_wav
from engine.bundle import Bundle
from engine.research.inside import Outcome
from storage.database import Database
from storage.mock_tests import MockTests
from storage.people import People
from storage.written_tasks import WrittenTasks
from tests.school import PASSWORD, TALK, School, result
from ui import guard, server
from ui.inspections import VIEWS
from ui.pages.index import PAGES
from ui.routes.acting import check_rules
from ui.services import SESSION, Services

ADDRESS = "https://school.test"
NOBODY, ANA, CLASSMATE, TEACHER, COLLEAGUE, RESEARCHER = EVERYBODY = (
    "nobody", "Ana", "a classmate", "her teacher", "another teacher", "a researcher",
)  # fmt: skip
LEARNERS, TEACHERS = (ANA, CLASSMATE), (TEACHER, COLLEAGUE)
SPEAKERS = LEARNERS + TEACHERS
SIGNED_IN = (*SPEAKERS, RESEARCHER)
SOUND = as_wav(np.sin(np.arange(16000, dtype=np.float32)))
Image.new("RGB", (9, 9)).save(PICTURE := io.BytesIO(), "PNG")
NEWCOMER = {"name": "New", "username": "new", "password": PASSWORD}
WORD = "attempts/{attempt_id}/answers/{number}/words/{place}"

# Who gets through, and what is sent. For anybody else, nothing may change.
ROUTES = {
    "POST account/sign-in": (EVERYBODY, {"username": "teacher", "password": PASSWORD}),
    "POST account/sign-out": (EVERYBODY, None),
    "POST account/join": (EVERYBODY, NEWCOMER | {"code": "{code}"}),
    "POST account/welcome": (EVERYBODY, NEWCOMER | {"code": "{invitation}"}),
    "POST account/password": (SIGNED_IN, {"password": PASSWORD, "new_password": "red bicycle"}),
    "POST account/invitations": (TEACHERS, {"role": "teacher"}),
    "POST people": ((), {"name": "New"}),
    "POST people/{person_id}/choose": ((), None),
    "POST me/teach": ((), None),
    "GET microphone": ((), None),
    "POST microphone": ((), {"device": ""}),
    "POST me/name": ((*TEACHERS, RESEARCHER), {"name": "Other"}),
    "POST me/join": (LEARNERS, {"code": "{code}"}),
    "POST me/research": (SPEAKERS, {"agreed": False}),
    "POST me/blind": (TEACHERS, {"blind": True}),
    "POST me/delete": ((*LEARNERS, COLLEAGUE, RESEARCHER), None),
    "GET people/{person_id}/export": ((ANA,), None),
    "POST own-task": (SPEAKERS, {"kind": "question", "typed": "Why?"}),
    "POST voice": (SPEAKERS, {"text": "Hello."}),
    "POST recordings": (SPEAKERS, {"name": "a", "media_type": ""}),
    "PUT recordings/{recording_id}?offset=3": ((ANA,), b"more"),
    "POST recordings/{recording_id}/prefer": ((ANA,), None),
    "GET recordings/{sent_id}": ((ANA,), None),
    "GET recordings/{sent_id}/sound": ((ANA,), None),
    "POST attempts": ((ANA,), {"task": TALK.model_dump(), "recordings": ["{recording_id}"]}),
    "POST attempts/{attempt_id}/retry": ((ANA,), None),
    "POST attempts/{attempt_id}/on-topic": ((ANA,), None),
    "POST attempts/{attempt_id}/delete": ((ANA,), None),
    "POST attempts/{attempt_id}/answers/{number}/unfix": ((ANA,), None),
    f"GET {WORD}?text=think": ((ANA,), None),
    f"GET {WORD}/voice?text=think": ((ANA,), None),
    f"POST {WORD}/tries?text=think": ((ANA,), {"recording": "{recording_id}"}),
    f"POST {WORD}/fix?text=think": ((ANA,), {"meant": "sink"}),
    "POST mock-tests": (SPEAKERS, None),
    "POST mock-tests/{test_id}/delete": ((ANA,), None),
    "POST classes": (TEACHERS, {"name": "8A"}),
    "POST classes/{class_id}": ((TEACHER,), {"name": "8A"}),
    "POST classes/{class_id}/code": ((TEACHER,), {"closed": True}),
    "POST classes/{class_id}/teachers": ((TEACHER,), {"colleague": "{third_id}"}),
    "POST classes/{class_id}/teachers/{third_id}/remove": ((TEACHER,), None),
    "POST classes/{class_id}/delete": ((TEACHER,), None),
    "GET classes/{class_id}/gradebook.{kind}": ((TEACHER,), None),
    "PUT classes/{class_id}/roster": ((TEACHER,), b"Name\nCleo"),
    "POST classes/{class_id}/learners": ((TEACHER,), {"names": "Cleo"}),
    "POST classes/{class_id}/slips": ((TEACHER,), {"again": True}),
    "POST classes/{class_id}/learners/{person_id}": ((TEACHER,), {"name": "An", "child": True}),
    "POST classes/{class_id}/learners/{person_id}/password": ((TEACHER,), None),
    "POST classes/{class_id}/learners/{person_id}/research": ((TEACHER,), {"agreed": True}),
    "POST classes/{class_id}/learners/{person_id}/remove": ((TEACHER,), {"wholly": True}),
    "POST classes/{class_id}/assignments": ((TEACHER,), {"task": "bread"}),
    "POST adjustment": ((), None),  # nobody here has the marks for it
    "POST adjustment/undo": (TEACHERS, None),
    "POST assignments/{assignment_id}": ((TEACHER,), {"hidden": True}),
    "POST assignments/{assignment_id}/release": ((TEACHER,), None),
    "POST assignments/{assignment_id}/delete": ((TEACHER,), None),
    "POST assignments/{assignment_id}/match": ((TEACHER,), {"files": ["Ana.mp3"]}),
    "POST assignments/{assignment_id}/hand-ins": (
        (TEACHER,),
        {"learner": "{person_id}", "recordings": ["{upload_id}"]},
    ),
    "POST written-tasks": (
        (TEACHER,),
        {"id": "{task_id}", "title": "T", "part": 3, "prompts": "Hi"},
    ),
    "POST written-tasks/{task_id}/delete": ((TEACHER,), None),
    "PUT task-pictures": (TEACHERS, PICTURE.getvalue()),
    "GET task-pictures/{picture_id}": ((*LEARNERS, TEACHER), None),
    "GET review/{handed_id}": ((TEACHER,), None),
    "GET review/{attempt_id}": ((), None),  # her own practice
    "GET review/{handed_id}/sounds/{number}": ((TEACHER,), None),
    "GET review/{attempt_id}/sounds/{number}": ((), None),
    "POST review/{handed_id}/accept": ((TEACHER,), {"seen": 0, "value": 3}),
    "POST review/{handed_id}/mark": ((TEACHER,), {"seen": 0, "value": 2}),
    "POST review/{handed_id}/answers/{number}/transcript": ((TEACHER,), {"seen": 0, "text": "No"}),
    "POST review/{handed_id}/answers/{number}/words/{place}": (
        (TEACHER,),
        {"seen": 0, "label": "Good"},
    ),
    "POST review/{handed_id}/retry": ((TEACHER,), None),
    "POST review/{handed_id}/delete": ((TEACHER,), None),
    "POST attempts/{handed_id}/delete": ((), None),
    "POST attempts/{handed_id}/answers/{number}/unfix": ((), None),
    "GET research/{shared_id}/sounds/{number}": ((RESEARCHER,), None),
    "GET research/{handed_id}/sounds/{number}": ((), None),
    "POST research/{shared_id}/what-if": ((RESEARCHER,), {"content_of": "{shared_id}"}),
    "POST research/{shared_id}/what-if?": ((), {"content_of": "{handed_id}"}),
    "POST research/{handed_id}/what-if": ((), {}),
    "GET plotly.js": (EVERYBODY, None),
}
PUBLIC_FOLDERS = {"/oracy/static", "/oracy/pictures"}

# Who is shown the page, and not a refusal or the sign-in form.
VISITS = {
    "/": SPEAKERS,
    "/task?id=bread": SPEAKERS,
    "/task?again={attempt_id}": (ANA,),
    "/task?assignment={assignment_id}": LEARNERS,
    "/mock": SPEAKERS,
    "/mock?test={test_id}": (ANA,),
    "/progress": SPEAKERS,
    "/history": SPEAKERS,
    "/result?attempt={attempt_id}": (ANA,),
    "/result?attempt={handed_id}": (ANA,),
    "/people": SIGNED_IN,
    "/assignments": LEARNERS,
    "/classes": TEACHERS,
    "/class?id={class_id}": (TEACHER,),
    "/class-results?id={class_id}": (TEACHER,),
    "/class-learners?id={class_id}": (TEACHER,),
    "/class-settings?id={class_id}": (TEACHER,),
    "/assignment?id={assignment_id}": (TEACHER,),
    "/review": TEACHERS,
    "/review?class={class_id}": (TEACHER,),
    "/review?assignment={assignment_id}": (TEACHER,),
    "/review?attempt={handed_id}": (TEACHER,),
    "/review?attempt={attempt_id}": (),
    "/agreement": TEACHERS,
    "/my-tasks": TEACHERS,
    "/my-tasks?id={task_id}": (TEACHER,),
    "/research": (RESEARCHER,),
    "/research?attempt={shared_id}": (RESEARCHER,),
    "/research?attempt={handed_id}": (),
    "/research-figures": (RESEARCHER,),
    "/runs": (RESEARCHER,),
    "/sign-in": (),
    "/join": EVERYBODY,
    "/welcome?token={invitation}": EVERYBODY,
    "/welcome?token=guess": (),
}
# What of Gradio's own answers at all, besides the pages. None of it holds anybody's data.
GRADIO_OPEN = {
    "/gradio_api/queue/join", "/gradio_api/queue/data", "/config", "/theme.css", "/favicon.ico",
    "/manifest.json", "/static/x", "/assets/x", "/svelte/x",
}  # fmt: skip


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
        "code": school.register.about.code,
        "invitation": school.accounts.invite(teacher, "teacher"),
        "person_id": ana.id,
        "third_id": school.invited("Third").id,
        "class_id": school.class_id,
        "task_id": written.save(teacher, task),
        "picture_id": task.picture,
        "assignment_id": assignment.id,
        "attempt_id": school.hand_in(ana, None, result(3, "I think confidential"), sound=SOUND),
        "handed_id": handed,
        "shared_id": shared,
        "sent_id": school.attempts.get(ana, handed).recordings[0].id,
        "recording_id": school.record(ana),
        "upload_id": school.record(teacher),
        "test_id": MockTests(database).begin(ana, [TALK]),
        "kind": "csv",
        "number": "0",
        "place": "1",
    }
    return database.home, ids, tokens


@pytest.fixture(scope="module")
def client(world, tmp_path_factory):
    home = shutil.copytree(world[0], tmp_path_factory.mktemp("school"), dirs_exist_ok=True)
    services = Services(Database(home), Bundle.open(), ADDRESS)
    services.voice, services.worker._ready = Voice(), True
    services.inspections = Inspections()
    app = server.build(services, lambda: None, window_agent="testclient")
    with TestClient(app, base_url=ADDRESS, raise_server_exceptions=False) as client:
        yield client


@pytest.fixture
def act(client, world):
    """Puts the data back as it was, and gives the client of that role."""

    def act(role):
        shutil.copytree(world[0], client.app.state.services.database.home, dirs_exist_ok=True)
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
    return {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}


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


def test_storage_checks_too(school):
    ana = school.learners[0]
    attempt = school.hand_in(ana, school.set(), 3)
    for person in (
        ana,
        replace(school.teacher, id="another"),
        replace(school.teacher, role="learner"),
    ):
        with pytest.raises(Exception, match="no such attempt"):
            school.marking.get(person, attempt)

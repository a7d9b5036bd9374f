"""The app on one computer: its guard, its people and their data."""

import csv
import io
import json
from pathlib import Path
from zipfile import ZipFile

import pytest

from engine.result import Assessment
from tests.ui.sending import me, sent, upload
from tests.ui.tab import WINDOW, Tab


@pytest.mark.parametrize(
    "headers", [{"host": "other.example"}, {"origin": "http://other.example"}, {"origin": "null"}]
)
def test_other_sites_are_refused(client, headers):
    assert client.get("/config").status_code == 200
    assert client.get("/config", headers=headers).status_code == 403


def test_each_name_has_its_own_data_and_an_old_page_cannot_act_for_the_next(client, services):
    first, name = me(services), sent(client, services, "I sink so")
    recording = services.attempts.get(first, name).recordings[0].id
    opened = Tab(client, "/people")
    client.post("/oracy/people", json={"name": "Second"})
    for route in (f"recordings/{recording}", f"people/{first.id}/export"):
        assert client.get(f"/oracy/{route}").status_code == 404
    assert Tab(client, f"/result?attempt={name}").refused
    assert "Somebody else" in opened.do("delete").problem
    old_page = {"X-Oracy-Person": first.id}
    assert client.post("/oracy/voice", json={"text": "Hi"}, headers=old_page).status_code == 409
    client.cookies.clear()
    assert "Somebody else" in opened.do("delete").problem
    assert len(services.people.everyone()) == 2
    assert "Who is practising?" in client.get("/history").text


@pytest.mark.parametrize("others", [["Second"], ["Second", "Third"]])
def test_deleting_yourself_asks_who_is_practising(client, services, others):
    first = me(services)
    for name in others:
        services.people.add(name)
    client.post(f"/oracy/people/{first.id}/choose")
    (opened := Tab(client, "/people")).do("delete")
    page = client.get(opened.went).text
    assert ("Who is practising?" in page, 'class="who"' in page) == (True, False)
    assert opened.do("delete").problem and len(services.people.everyone()) == len(others)


def test_a_later_page_of_the_history_opens(client, services, monkeypatch):
    monkeypatch.setattr("ui.pages.learner.history.PER_PAGE", 1)
    for title in ("Earlier", "Later"):
        sent(client, services, "I sink so", title)
    second = Tab(client, older := Tab(client, "/history")["Older"]["link"]).text
    assert (client.get(older).status_code, "Earlier" in second, "Later" in second) == (
        200,
        True,
        False,
    )


def test_a_fault_in_filling_a_page_is_shown_without_its_details(client, services, monkeypatch):
    monkeypatch.setattr(services.attempts, "history", lambda *_: Path("/secret").read_text())
    page = Tab(client, "/history")
    assert (page.refused, "secret" in page.reply.text) == (True, False)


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
    assert client.get("/oracy/microphone", headers={"user-agent": WINDOW}).json() == ["Headset"]

"""Send recordings through the routes, and give them results with no model."""

from engine.result import Assessment
from storage.attempts.queue import Queue
from tests.labelled import word
from tests.ui.attempts import answer
from ui import tasks

BREAD = tasks.find("bread").task.model_dump()


def me(services):
    return services.people.add_first()[0]


def upload(client, content, media_type="audio/webm;codecs=opus"):
    name = client.post(
        "/oracy/recordings", json={"name": 'é"\r\n.webm', "media_type": media_type}
    ).json()["id"]
    assert client.put(f"/oracy/recordings/{name}?offset=0", content=content).status_code == 204
    return name


def plant(services, scored):
    queue = Queue(services.database)
    queue.save(queue.take(), scored, "")


def sent(client, services, text, title="Task"):
    """A scored answer with these words."""
    task = BREAD | {"title": title, "prompts": [title], "description": title}
    reply = client.post(
        "/oracy/attempts", json={"task": task, "recordings": [upload(client, b"a")]}
    )
    words = [word(w, "AH", start=n) for n, w in enumerate(text.split())]
    scored = Assessment(bundle="b", part=4, answers=[answer(*words).but(transcript=text)])
    plant(services, scored)
    return reply.json()["id"]

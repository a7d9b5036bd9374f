"""A researcher hears decoded sound, since a file's tags could name its speaker."""

from fastapi import APIRouter, Response

from ui.routes.dependencies import App, Researcher
from ui.routes.recordings import Sound

router = APIRouter()


@router.get("/research/{attempt_id}/sounds/{position}")
def play(
    attempt_id: str, position: int, sound: Sound, services: App, person: Researcher
) -> Response:
    return sound.of(services.research.case(person, attempt_id).sounds.get(position))

"""A researcher hears only decoded sound: the file's own name and tags could name its speaker."""

from fastapi import APIRouter, Response

from ui.routes.acting import App, Researcher
from ui.routes.recordings import Sound

router = APIRouter()


@router.get("/research/{attempt_id}/sounds/{position}")
def play(
    attempt_id: str, position: int, sound: Sound, services: App, researcher: Researcher
) -> Response:
    return sound.of(services.research.case(researcher, attempt_id).sounds.get(position))

"""The recordings of a hand-in, for its teacher to hear."""

from fastapi import APIRouter, Response

from ui.routes.dependencies import App, Teacher
from ui.routes.recordings import Sound

router = APIRouter(prefix="/review")


@router.get("/{attempt_id}/sounds/{position}")
def play(attempt_id: str, position: int, sound: Sound, services: App, teacher: Teacher) -> Response:
    recordings = services.marking.get(teacher, attempt_id).attempt.recordings
    return sound.of(next((r.path for r in recordings if r.position == position), None))

"""Recordings come in and go out here, and never rest in Gradio's file cache."""

import re
from typing import Annotated

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse, RedirectResponse
from pydantic import BaseModel, Field

from storage.errors import NotFoundError, TooLargeError
from storage.recordings import check_size
from ui.services import Services
from ui.tasks import bank

MAX_CHUNK_BYTES = 8_000_000


class NewRecording(BaseModel):
    name: Annotated[str, Field(max_length=300)]
    media_type: Annotated[str, Field(max_length=100)]
    size: int = 0  # known for an upload, so that one too large is refused at once


class NewAttempt(BaseModel):
    task: str
    recordings: list[str | None]


def routes(services: Services) -> APIRouter:
    router, person = APIRouter(prefix="/oracy"), services.person

    @router.post("/recordings")
    def begin(new: NewRecording) -> dict[str, str]:
        check_size(new.size)
        return {"id": services.recordings.begin(person, new.name, new.media_type).id}

    @router.put("/recordings/{recording_id}", status_code=204)
    async def append(recording_id: str, offset: int, request: Request) -> None:
        chunk = bytearray()
        async for piece in request.stream():
            chunk += piece
            if len(chunk) > MAX_CHUNK_BYTES:
                raise TooLargeError(f"Send at most {MAX_CHUNK_BYTES} bytes at a time.")
        await run_in_threadpool(
            services.recordings.append, person, recording_id, offset, bytes(chunk)
        )

    @router.get("/recordings/{recording_id}")
    def play(recording_id: str) -> FileResponse:
        recording = services.recordings.get(person, recording_id)
        # Whatever was uploaded, a browser must never take it for a page.
        sound = re.match(r"(audio|video)/[a-z0-9.-]+(?=;|\Z)", recording.media_type)
        return FileResponse(
            recording.path,
            media_type=sound[0] if sound else "application/octet-stream",
            filename=recording.name or "recording",
            headers={"Cache-Control": "no-store"},
        )

    @router.post("/attempts")
    def submit(new: NewAttempt) -> dict[str, str]:
        task = bank().find(new.task)
        if task is None:
            raise NotFoundError("There is no such task. Reload the page.")
        attempt_id = services.attempts.submit(person, task, new.recordings)
        services.worker.wake()
        return {"id": attempt_id}

    @router.post("/attempts/{attempt_id}/retry")
    def retry(attempt_id: str) -> RedirectResponse:
        services.attempts.retry(person, attempt_id)
        services.worker.wake()
        return RedirectResponse(f"/result?attempt={attempt_id}", 303)

    @router.post("/attempts/{attempt_id}/on-topic")
    def overrule_topic(attempt_id: str) -> RedirectResponse:
        services.attempts.overrule_topic(person, attempt_id)
        return RedirectResponse(f"/result?attempt={attempt_id}", 303)

    return router

"""Recordings come in and go out here, and never rest in Gradio's file cache."""

import re
from typing import Annotated

from fastapi import APIRouter, Header, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse
from pydantic import BaseModel, Field

from engine.attempt import MAX_ANSWERS
from engine.audio import MAX_SECONDS, SAMPLE_RATE, as_wav, read_audio
from storage.errors import TooLargeError
from storage.recordings import check_size
from ui.routes.acting import Acting, App

MAX_CHUNK_BYTES = 8_000_000
PRIVATE = {"Cache-Control": "no-store"}

router = APIRouter(prefix="/recordings")
Time = Annotated[float, Query(ge=0, le=MAX_SECONDS + 1)]


class NewRecording(BaseModel):
    name: Annotated[str, Field(max_length=300)]
    media_type: Annotated[str, Field(max_length=100)]
    size: int = 0  # known for an upload, so that one too large is refused at once
    slot: Annotated[str, Field(max_length=100)] | None = None
    position: Annotated[int, Field(ge=0, lt=MAX_ANSWERS)] = 0


@router.post("")
def begin(new: NewRecording, services: App, person: Acting) -> dict[str, str]:
    check_size(new.size)
    begun = services.recordings.begin(person, new.name, new.media_type, new.slot, new.position)
    return {"id": begun.id}


@router.put("/{recording_id}", status_code=204)
async def append(
    recording_id: str, offset: int, request: Request, services: App, person: Acting
) -> None:
    chunk = bytearray()
    async for piece in request.stream():
        chunk += piece
        if len(chunk) > MAX_CHUNK_BYTES:
            raise TooLargeError(f"Send at most {MAX_CHUNK_BYTES} bytes at a time.")
    await run_in_threadpool(services.recordings.append, person, recording_id, offset, bytes(chunk))


@router.get("/{recording_id}")
def download(recording_id: str, services: App, person: Acting) -> FileResponse:
    recording = services.recordings.get(person, recording_id)
    # Whatever was uploaded, a browser must never take it for a page.
    sound = re.match(r"(audio|video)/[a-z0-9.-]+(?=;|\Z)", recording.media_type)
    return FileResponse(
        recording.path,
        media_type=sound[0] if sound else "application/octet-stream",
        filename=recording.name or "recording",
        headers=PRIVATE,
    )


@router.get("/{recording_id}/sound")
def play(
    recording_id: str,
    services: App,
    person: Acting,
    start: Time = 0,
    end: Time = MAX_SECONDS + 1,
    part: Annotated[str, Header(alias="range")] = "",
) -> Response:
    """As the scorer heard it: a browser cannot play every format, nor seek in its own."""
    samples = read_audio(services.recordings.get(person, recording_id).path)
    wav = as_wav(samples[round(start * SAMPLE_RATE) : round(end * SAMPLE_RATE)])
    headers = PRIVATE | {"Accept-Ranges": "bytes"}
    asked = re.fullmatch(r"bytes=(\d{1,12})-(\d{0,12})", part)
    if asked and (span := range(len(wav))[int(asked[1]) : int(asked[2] or len(wav)) + 1]):
        headers["Content-Range"] = f"bytes {span[0]}-{span[-1]}/{len(wav)}"
        return Response(wav[span.start : span.stop], 206, headers, "audio/wav")
    return Response(wav, 200, headers, "audio/wav")

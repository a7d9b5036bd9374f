"""`/score`, for other programs, through `gradio_client`. It stores nothing."""

import asyncio
import shutil
import time
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

import gradio as gr
from fastapi import APIRouter, Depends, HTTPException, Request
from pydantic import ValidationError
from starlette.datastructures import UploadFile

from engine.attempt import OPINION, READ_ALOUD, Answer, Attempt
from engine.errors import InputError, OracyError, explain
from storage.attempts.recordings import MAX_BYTES
from ui import tasks
from ui.routes.dependencies import on_one_computer
from ui.server.guard import UPLOAD

UNUSED_SECONDS = 3600  # after which an upload that was never scored is deleted

router = APIRouter(dependencies=[Depends(on_one_computer)])


def add_event() -> None:
    with gr.Column(visible=False):
        inputs = [
            gr.File(label="audio"),
            gr.Textbox(label="question"),
            gr.Textbox(label="text"),
            gr.Number(label="part", precision=0),
            gr.Textbox(label="task"),
        ]
        # Gradio's preprocessing would copy the audio into its cache, and fetch any URL.
        gr.Button().click(score, inputs, gr.JSON(), api_name="score", preprocess=False)


async def score(
    request: gr.Request,
    audio: Any,
    question: str | None = None,
    text: str | None = None,
    part: int | None = None,
    task: str | None = None,
) -> dict[str, Any]:
    """Score one spoken answer, and give the result as `oracy score --json` prints it."""
    services = request.state.services
    try:
        on_one_computer(services)
        path = _uploaded(audio)
        try:
            attempt = _attempt(path, question or None, text or None, part, task)
            result = services.worker.ask(lambda assessor: assessor.assess(attempt))
            return (await asyncio.wrap_future(result)).model_dump(mode="json")
        finally:
            shutil.rmtree(path.parent, ignore_errors=True)
    except OracyError as error:
        raise gr.Error(str(error), print_exception=False) from error


@router.post(UPLOAD)
async def upload(request: Request) -> list[str]:
    """Stand in for Gradio's upload, which would leave the recording in its cache."""
    if int(request.headers.get("content-length", MAX_BYTES + 1)) > MAX_BYTES:
        raise HTTPException(413, f"Send at most {MAX_BYTES // 10**6} MB, and say how much.")
    async with request.form(max_files=1) as form:
        if not isinstance(file := form.get("files"), UploadFile):
            raise HTTPException(422, "Send one file.")
        return [str(await asyncio.to_thread(_save, file))]


@cache
def _uploads() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="oracy-")


def _save(file: UploadFile) -> Path:
    uploads = Path(_uploads().name)
    for old in uploads.iterdir():
        if old.stat().st_mtime < time.time() - UNUSED_SECONDS:
            shutil.rmtree(old, ignore_errors=True)
    (folder := uploads / uuid4().hex).mkdir()
    with (folder / "audio").open("wb") as saved:
        shutil.copyfileobj(file.file, saved)
    return folder / "audio"


def _uploaded(audio: Any) -> Path:
    """Accept only what `upload` saved, so that a caller cannot name another file."""
    asked = audio.get("path") if isinstance(audio, dict) else None
    for path in Path(_uploads().name).glob("*/audio"):
        if str(path) == asked:
            return path
    raise InputError("Give `audio` as `gradio_client.handle_file(path)`, of a file on disk.")


def _attempt(
    audio: Path, question: str | None, text: str | None, part: int | None, task_id: str | None
) -> Attempt:
    if task_id:
        if (task := tasks.find(str(task_id))) is None:
            raise InputError(f"There is no task called {task_id}.")
        part = part or task.part
        if not (question or text) and len(task.prompts) > 1:
            raise InputError(f"{task_id} has several prompts. Give the question or the text too.")
        if part == READ_ALOUD:
            text = text or task.prompts[0]
        else:
            question = question or task.prompts[0]
    try:
        answer = Answer(audio=audio, question=question, text=text)
        return Attempt.model_validate(
            {"answers": [answer], "part": part or (READ_ALOUD if text else OPINION)}
        )
    except ValidationError as error:
        raise InputError(explain(error)) from error

"""A teacher's own tasks, and their pictures."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response
from pydantic import BaseModel, Field

from ui import tasks
from ui.files import pictures
from ui.routes.dependencies import PRIVATE, App, Speaker, Teacher, read_body

router = APIRouter()


class Written(BaseModel):
    id: str = ""
    title: str
    part: Annotated[int, Field(ge=1, le=5)]
    prompts: str  # one on each line
    picture: str | None = None
    no_picture: bool = False
    description: str = ""


async def _picture_file(request: Request, _: Teacher) -> bytes:
    too_large = f"Use a picture of at most {pictures.MAX_BYTES // 10**6} MB."
    return await read_body(request, pictures.MAX_BYTES, too_large)


@router.post("/written-tasks")
def save(form: Written, services: App, teacher: Teacher) -> dict[str, str]:
    picture = None if form.no_picture else form.picture
    task = tasks.written(form.id, form.title, form.part, form.prompts, picture, form.description)
    services.written_tasks.save(teacher, task)
    return {"go": "/my-tasks"}


@router.post("/written-tasks/{task_id}/delete")
def delete(task_id: str, services: App, teacher: Teacher) -> dict[str, str]:
    services.written_tasks.delete(teacher, task_id)
    return {"go": "/my-tasks"}


@router.put("/task-pictures")
def add_picture(
    content: Annotated[bytes, Depends(_picture_file)], services: App, teacher: Teacher
) -> dict[str, str]:
    return {"id": services.written_tasks.add_picture(teacher, pictures.as_webp(content))}


@router.get("/task-pictures/{picture_id}")
def picture(picture_id: str, services: App, person: Speaker) -> Response:
    return Response(services.written_tasks.picture(person, picture_id), 200, PRIVATE, "image/webp")

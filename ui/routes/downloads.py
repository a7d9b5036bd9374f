"""Files to take away. Gradio's own downloads rest in a cache that does not know whose they are."""

from datetime import date
from typing import Literal
from urllib.parse import quote

from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse

from storage.errors import NotFoundError
from ui.components.html import zone
from ui.files import export, gradebook
from ui.routes.dependencies import PRIVATE, App, Speaker, Teacher

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

router = APIRouter()


@router.get("/people/{person_id}/export")
def own_data(person_id: str, request: Request, services: App, person: Speaker) -> StreamingResponse:
    """The address names the person, since a link cannot say whom its page was drawn for."""
    if person_id != person.id:
        raise NotFoundError("Somebody else has been chosen since this page opened.")
    name = f'attachment; filename="oracy-{date.today()}.zip"'
    return StreamingResponse(
        export.archive(services, person, zone(request.cookies)),
        headers=PRIVATE | {"Content-Disposition": name},
        media_type="application/zip",
    )


@router.get("/classes/{class_id}/gradebook.{kind}")
def class_gradebook(
    class_id: str, kind: Literal["csv", "xlsx"], services: App, teacher: Teacher
) -> Response:
    register = services.classes.register(teacher, class_id)
    services.marking.record_shown(teacher, register.counting)
    write, media_type = (
        (gradebook.as_csv, "text/csv") if kind == "csv" else (gradebook.as_xlsx, XLSX)
    )
    name = quote(f"{register.school_class.name} {date.today()}.{kind}", safe="")
    headers = PRIVATE | {"Content-Disposition": f"attachment; filename*=UTF-8''{name}"}
    return Response(write(gradebook.table(register, blind=teacher.blind)), 200, headers, media_type)

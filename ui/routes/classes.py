"""Making and changing a class, its gradebook, and adjusting its levels."""

from datetime import date
from typing import Annotated, Literal
from urllib.parse import quote

from fastapi import APIRouter, Body, Response

from storage.reports import agreement
from ui.cli.school_commands import MAX_KEEP_DAYS
from ui.files import gradebook
from ui.routes.dependencies import PRIVATE, App, Teacher

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

router = APIRouter()
Name = Annotated[str, Body()]


@router.post("/classes")
def make(
    name: Name, services: App, teacher: Teacher, children: Annotated[bool, Body()] = True
) -> dict[str, str]:
    return {"go": f"/class-learners?id={services.classes.make(teacher, name, children=children)}"}


@router.post("/classes/{class_id}", status_code=204)
def change(
    class_id: str,
    name: Name,
    services: App,
    teacher: Teacher,
    keep_days: Annotated[int | None, Body(ge=1, le=MAX_KEEP_DAYS)] = None,
) -> None:
    services.classes.change(teacher, class_id, name, keep_days)


@router.post("/classes/{class_id}/code", status_code=204)
def renew_code(
    class_id: str, closed: Annotated[bool, Body(embed=True)], services: App, teacher: Teacher
) -> None:
    services.classes.renew_code(teacher, class_id, closed=closed)


@router.post("/classes/{class_id}/teachers", status_code=204)
def share(
    class_id: str, colleague: Annotated[str, Body(embed=True)], services: App, teacher: Teacher
) -> None:
    services.classes.share(teacher, class_id, colleague)


@router.post("/classes/{class_id}/teachers/{teacher_id}/remove")
def unshare(class_id: str, teacher_id: str, services: App, teacher: Teacher) -> dict[str, str]:
    services.classes.unshare(teacher, class_id, teacher_id)
    return {"go": "/classes"} if teacher_id == teacher.id else {}


@router.post("/classes/{class_id}/delete")
def delete(class_id: str, services: App, teacher: Teacher) -> dict[str, str]:
    services.classes.delete(teacher, class_id)
    return {"go": "/classes"}


@router.get("/classes/{class_id}/gradebook.{kind}")
def download(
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


@router.post("/adjustment", status_code=204)
def adjust(services: App, teacher: Teacher) -> None:
    given, fingerprint = services.marking.given_marks(teacher), services.worker.fingerprint
    adjustment = agreement.fit_adjustment(teacher, given, fingerprint, services.ceiling)
    services.classes.adjust(teacher, adjustment)


@router.post("/adjustment/undo", status_code=204)
def undo_adjustment(services: App, teacher: Teacher) -> None:
    services.classes.adjust(teacher, None)

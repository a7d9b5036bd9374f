"""Files to take away. Gradio's own downloads rest in a cache that does not know whose they are."""

from datetime import date

from fastapi import APIRouter, Request
from fastapi.responses import StreamingResponse

from storage.errors import NotFoundError
from ui.components.html import zone
from ui.files import export
from ui.routes.dependencies import PRIVATE, App, Speaker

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

"""The model voice reads a question, a phrase or a sample answer."""

from typing import Annotated

from fastapi import APIRouter, Body, Depends, Response

from engine.attempt import MAX_TEXT_CHARACTERS
from ui.roles import SPEAKERS
from ui.routes.dependencies import App, Only

router = APIRouter()


@router.post("/voice", dependencies=[Depends(Only(SPEAKERS))])
def read(
    text: Annotated[str, Body(embed=True, max_length=MAX_TEXT_CHARACTERS)], services: App
) -> Response:
    return Response(services.voice.read(text), media_type="audio/wav")

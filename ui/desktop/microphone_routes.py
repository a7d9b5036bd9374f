"""The desktop window's microphone. Nothing else on the computer may listen to it."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import ExitStack, suppress
from typing import Annotated

from fastapi import APIRouter, Body, Depends, Header, HTTPException
from fastapi.responses import StreamingResponse

from ui.desktop import microphone
from ui.routes.dependencies import PRIVATE, on_one_computer


def routes(window_agent: str) -> APIRouter:
    """`window_agent` is the window's User-Agent, which holds a secret."""

    def from_the_window(user_agent: Annotated[str, Header()] = "") -> None:
        if not secrets.compare_digest(user_agent.encode(), window_agent.encode()):
            raise HTTPException(404)

    router = APIRouter(
        prefix="/microphone", dependencies=[Depends(on_one_computer), Depends(from_the_window)]
    )

    # These are async so that PortAudio, which is not thread-safe, is called from one thread.
    @router.get("")
    async def devices() -> list[str]:
        return list(microphone.devices())

    @router.post("")
    async def listen(device: Annotated[str, Body(embed=True)]) -> StreamingResponse:
        """A WAV file that goes on until the page hangs up."""
        held = ExitStack()
        chosen = device if device in microphone.devices() else None  # it may have been unplugged
        source = held.enter_context(microphone.opened(chosen))

        async def sound() -> AsyncIterator[bytes]:
            with held, suppress(microphone.MicrophoneError):  # the page sees the stream end
                yield source.wav_header
                while True:
                    yield await asyncio.to_thread(source.read)

        return StreamingResponse(sound(), headers=PRIVATE, media_type="audio/wav")

    return router

"""What every request passes first: no other site reaches the app, and only some of Gradio does."""

import json
from dataclasses import dataclass
from urllib.parse import urlencode, urlsplit

from fastapi import HTTPException, Request
from fastapi.responses import JSONResponse
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from storage.people.passwords import digest
from ui.services import SESSION

LOCAL_NAMES = ("127.0.0.1", "localhost", "::1")
HEADERS = {
    # Gradio needs inline scripts and eval.
    "Content-Security-Policy": "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; "
    "frame-ancestors 'none'; form-action 'self'; object-src 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}
MAX_FORM_BYTES = 1_000_000  # read before anybody is known; a PUT is read by its route, afterwards
JOIN, DATA = "/gradio_api/queue/join", "/gradio_api/queue/data"
RECONNECT = "/gradio_api/app_id"  # a page that lost its connection reloads once this answers
# The rest of Gradio takes uploads, serves files, fetches URLs and replays earlier pages.
GRADIO_PATHS = (JOIN, DATA, RECONNECT, "/config", "/theme.css", "/favicon.ico", "/manifest.json")
FOLDERS = ("/oracy/", "/assets/", "/static/", "/svelte/")


@dataclass(frozen=True)
class Guard:
    app: ASGIApp
    pages: frozenset[str]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send) if scope["type"] == "lifespan" else None

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                if scope["path"] == DATA:
                    headers["Cache-Control"] = "no-store"
            await send(message)

        try:
            self._check(scope)
            if scope["method"] != "PUT":
                receive = await _read_ahead(scope, receive)
        except HTTPException as refusal:
            reply = JSONResponse({"message": refusal.detail}, refusal.status_code)
            return await reply(scope, receive, send_guarded)
        await self.app(scope, receive, send_guarded)

    def _check(self, scope: Scope) -> None:
        headers, path = MutableHeaders(scope=scope), scope["path"]
        school = scope["app"].state.services.school
        for name in ("x-forwarded-host", "x-forwarded-proto", "x-gradio-server"):
            del headers[name]  # Gradio would believe them, whoever sent them
        if school and scope["app"].state.proxied:
            headers["host"] = urlsplit(school).netloc
        if school and school.startswith("https:"):
            if scope["scheme"] != "https":  # uvicorn takes only the proxy's word for it
                raise HTTPException(403, f"Open {school}. A proxy must send X-Forwarded-Proto.")
        elif headers.get("host", "").rsplit(":", 1)[0].strip("[]") not in LOCAL_NAMES:
            # Another site can point its own name at 127.0.0.1.
            raise HTTPException(403, "Oracy answers only on this computer.")
        if headers.get("origin") not in (None, f"{scope['scheme']}://{headers.get('host')}"):
            raise HTTPException(403, "Oracy answers only its own pages.")
        if not (path in self.pages or path in GRADIO_PATHS or path.startswith(FOLDERS)):
            raise HTTPException(404, "Not found")
        if path in self.pages:  # Gradio would take `page` for its own; the script sends the query
            scope["query_string"] = b""
        if path == DATA:
            asked = Request(scope).query_params.get("session_hash")
            scope["query_string"] = urlencode({"session_hash": _own(scope, asked)}).encode()


async def read(request: Request, max_bytes: int, too_large: str) -> bytes:
    if int(request.headers.get("content-length", 0)) > max_bytes:
        raise HTTPException(413, too_large)
    body = bytearray()
    async for piece in request.stream():
        body += piece
        if len(body) > max_bytes:
            raise HTTPException(413, too_large)
    return bytes(body)


async def _read_ahead(scope: Scope, receive: Receive) -> Receive:
    body = await read(Request(scope, receive), MAX_FORM_BYTES, "That is too much text.")
    if scope["path"] == JOIN:
        try:
            asked = json.loads(body)
            own = {
                "fn_index": asked["fn_index"],
                "session_hash": _own(scope, asked["session_hash"]),
            }
        except (ValueError, KeyError, TypeError) as error:
            raise HTTPException(422, "That is not a page's request.") from error
        body = json.dumps(own | {"data": []}).encode()
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay


def _own(scope: Scope, session_hash: object) -> str:
    """Gradio sends a page to whoever names its session, so the name is tied to the sign-in."""
    return digest(f"{Request(scope).cookies.get(SESSION)} {session_hash}")

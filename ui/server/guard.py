"""Check every request: no other site reaches the app, and no stranger reaches Gradio's events."""

import asyncio
import json
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode, urlsplit

from fastapi import HTTPException, Request, Response
from fastapi.responses import JSONResponse, RedirectResponse
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from storage.errors import UnavailableError
from ui.roles import SignedOutError
from ui.routes import sign_in
from ui.routes.dependencies import read_body
from ui.server.score_api import NOT_UPLOADED, UPLOAD, is_upload
from ui.sessions import LOCAL_NAMES

HEADERS = {
    # Gradio needs inline scripts and eval.
    "Content-Security-Policy": "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; "
    "frame-ancestors 'none'; form-action 'self'; object-src 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}
MAX_FORM_BYTES = 1_000_000  # a file's limit is checked by its route, once the person is known

# The rest of Gradio is shut: it takes uploads, serves files, fetches URLs and replays pages.
EVENTS = "/gradio_api/run/predict"
RECONNECT = "/gradio_api/app_id"  # Gradio waits for it, if a page failed before `page.js` ran
OPEN = (EVENTS, RECONNECT, "/config", "/theme.css", "/favicon.ico", "/manifest.json")
FOLDERS = ("/oracy/", "/assets/", "/static/", "/svelte/")
# What `gradio_client` needs for `/score`. It is shut at a school.
CLIENT = (UPLOAD, "/gradio_api/info", "/gradio_api/queue/join", "/gradio_api/queue/data")


@dataclass(frozen=True)
class Guard:
    app: ASGIApp
    pages: frozenset[str]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send) if scope["type"] == "lifespan" else None
        request, path, reply = Request(scope, receive), scope["path"], Response()
        request.state.services = scope["app"].state.services
        request.state.reply = reply  # Gradio gives an event no way to set a cookie

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS | self._caching(path, message["status"]))
                for cookie in reply.headers.getlist("set-cookie"):
                    headers.append("set-cookie", cookie)
            await send(message)

        try:
            _check_site(scope)
            answer = await self._admit(Request(scope))
            if scope["method"] != "PUT" and path != UPLOAD:
                receive = await _read_ahead(request)
        except HTTPException as refusal:
            answer = JSONResponse({"message": refusal.detail}, refusal.status_code)
        await answer(scope, receive, send_guarded)

    async def _admit(self, request: Request) -> ASGIApp:
        """Give the app, or the way to the sign-in page."""
        path, school = request.scope["path"], request.state.services.school
        if path in self.pages:
            if await _is_stranger(request):
                query = request.scope["query_string"].decode("latin-1")
                asked = urlencode({"next": f"{path}?{query}".rstrip("?")})
                return RedirectResponse(f"{'/sign-in' if school else '/who'}?{asked}", 303)
            request.scope["query_string"] = b""  # it is for the events; Gradio would misread `page`
        elif path == EVENTS:
            if school and await _is_stranger(request):
                raise HTTPException(401, str(SignedOutError()))
        elif path in CLIENT:
            if school:
                raise HTTPException(403, "A school's server does not score for other programs.")
        elif not (path in OPEN or path in sign_in.PAGES or path.startswith(FOLDERS)):
            raise HTTPException(404, "Not found")
        return self.app

    def _caching(self, path: str, status: int) -> dict[str, str]:
        if path.startswith("/assets/") and status == 200:  # each is named after its content
            return {"Cache-Control": "max-age=31536000, immutable"}
        if path in self.pages or path in sign_in.PAGES or path.startswith("/gradio_api/"):
            return {"Cache-Control": "no-store"}  # Back must not show a person who has gone
        return {}


def _check_site(scope: Scope) -> None:
    headers, state = MutableHeaders(scope=scope), scope["app"].state
    school = state.services.school
    for name in ("x-forwarded-host", "x-forwarded-proto", "x-gradio-server"):
        del headers[name]  # Gradio would believe them, whoever sent them
    if school and state.proxied:
        headers["host"] = urlsplit(school).netloc
    if school and school.startswith("https:"):
        if scope["scheme"] != "https":  # uvicorn takes only the proxy's word for it
            raise HTTPException(403, f"Open {school}. A proxy must send X-Forwarded-Proto.")
    elif headers.get("host", "").rsplit(":", 1)[0].strip("[]") not in LOCAL_NAMES:
        # Another site can point its own name at 127.0.0.1.
        raise HTTPException(403, "Oracy answers only on this computer.")
    if headers.get("origin") not in (None, f"{scope['scheme']}://{headers.get('host')}"):
        raise HTTPException(403, "Oracy answers only its own pages.")


async def _is_stranger(request: Request) -> bool:
    try:
        return await asyncio.to_thread(request.state.services.acting, request.cookies) is None
    except UnavailableError:  # the event looks again, and says what is wrong
        return False


async def _read_ahead(request: Request) -> Receive:
    body = await read_body(request, MAX_FORM_BYTES, "That is too much text.")
    if body and request.scope["path"].startswith("/gradio_api/"):
        try:
            json.loads(body, object_hook=_check_file)
        except (ValueError, RecursionError) as error:
            raise HTTPException(400, "That is not JSON.") from error
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await request.receive()

    return replay


def _check_file(value: dict[str, Any]) -> None:
    """Gradio downloads any input that is marked as a file and has a URL, before the event runs."""
    if "meta" in value and not is_upload(value.get("path")):
        raise HTTPException(400, NOT_UPLOADED)

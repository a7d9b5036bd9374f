"""Keeps the app to this computer: no other site reaches it, and its pages reach no other site."""

from collections.abc import Awaitable, Callable

from fastapi import Request, Response
from fastapi.responses import PlainTextResponse

LOCAL_NAMES = ("127.0.0.1", "localhost")
# Gradio needs inline scripts and eval.
POLICY = (
    "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; "
    "frame-ancestors 'none'; form-action 'self'; object-src 'none'"
)
# The pages use only these of Gradio's API. The rest takes uploads, serves files and fetches URLs.
GRADIO_API = "/gradio_api/"
USED = (
    "queue/join",
    "queue/data",
    "heartbeat/",
    "info",
    "app_id",
    "cancel",
    "reset",
    "startup-events",
)


async def guard(request: Request, respond: Callable[[Request], Awaitable[Response]]) -> Response:
    host, path = request.headers.get("host", ""), request.scope["path"]
    # Another site can point its own name at 127.0.0.1, or post a form here.
    if host.partition(":")[0] not in LOCAL_NAMES or request.headers.get("origin") not in (
        None,
        f"http://{host}",
    ):
        return PlainTextResponse("Oracy answers only its own pages, on this computer.", 403)
    if path.startswith(GRADIO_API) and not path.removeprefix(GRADIO_API).startswith(USED):
        return PlainTextResponse("Not found", 404)
    response = await respond(request)
    response.headers["Content-Security-Policy"] = POLICY
    response.headers["X-Content-Type-Options"] = "nosniff"
    return response

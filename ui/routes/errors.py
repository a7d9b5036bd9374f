"""Turn an error into a reply whose message the page can show."""

from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from engine.errors import OracyError
from storage.errors import (
    ChangedError,
    DiskError,
    NotFoundError,
    TooLargeError,
    TooOftenError,
    UnavailableError,
)
from storage.people.login_throttle import ThrottledError
from ui.roles import NotAllowedError, SignedOutError

STATUS: dict[type[OracyError], int] = {
    SignedOutError: 401,
    NotAllowedError: 403,
    NotFoundError: 404,
    ChangedError: 412,
    TooLargeError: 413,
    ThrottledError: 429,
    TooOftenError: 429,
    UnavailableError: 503,
    DiskError: 507,
}


def handle(app: FastAPI) -> None:
    @app.exception_handler(OracyError)
    def refuse(_: Request, error: OracyError) -> JSONResponse:
        return JSONResponse({"message": str(error)}, STATUS.get(type(error), 409))

    @app.exception_handler(HTTPException)
    def refuse_request(_: Request, error: HTTPException) -> JSONResponse:
        return JSONResponse({"message": error.detail}, error.status_code)

    @app.exception_handler(RequestValidationError)
    def refuse_form(_: Request, error: RequestValidationError) -> JSONResponse:
        return JSONResponse({"message": describe(error.errors()[0])}, 422)


def describe(invalid: Mapping[str, Any]) -> str:
    """Put one of pydantic's errors into words, naming the field unless the message is our own."""
    message = invalid["msg"].removeprefix("Value error, ")
    if message != invalid["msg"] or not invalid["loc"]:
        return message
    return f"{str(invalid['loc'][-1]).replace('_', ' ').capitalize()}: {message}"

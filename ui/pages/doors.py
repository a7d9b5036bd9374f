"""The ways into a school: signing in, a class's code, and an invitation."""

from ui.pages.frame import Query, View
from ui.services import Services


def sign_in(_: Services, __: Query) -> View:
    return View(("sign_in",), {})


def join(_: Services, query: Query) -> View:
    return View(("new_account",), {"code": query.get("code", ""), "invitation": None})


def welcome(services: Services, query: Query) -> View:
    token = query.get("token", "")
    return View(
        ("new_account",), {"code": token, "invitation": services.accounts.invitation(token)}
    )

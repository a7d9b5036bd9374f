from tests.ui.access.roles import RESEARCHER

VISITS = {
    "/research": (RESEARCHER,),
    "/research?attempt={shared_id}": (RESEARCHER,),
    "/research?attempt={handed_id}": (),
    "/research-figures": (RESEARCHER,),
    "/runs": (RESEARCHER,),
}
AS_SHOWN = ["What do you think?", "I think so " * 20, ""]
EVENTS = {
    "/research?attempt={shared_id} what_if": ((RESEARCHER,), [*AS_SHOWN, "{shared_id}"]),
    "/research?attempt={shared_id}& what_if": ((), [*AS_SHOWN, "{handed_id}"]),
    "/research?attempt={handed_id} what_if": ((), [*AS_SHOWN, ""]),
    "/research-figures shares": ((RESEARCHER,), []),
    "/research-figures agreement": ((RESEARCHER,), []),
    "/runs compare": ((RESEARCHER,), ["a", "b", "Agreement"]),
}
ROUTES = {
    "GET research/{shared_id}/sounds/{number}": ((RESEARCHER,), None),
    "GET research/{handed_id}/sounds/{number}": ((), None),
}

import json

from tests.ui.access.learner import VOICE
from tests.ui.access.roles import TEACHER, TEACHERS

WORD = {"answer": 0, "place": 1, "text": "think", "label": "Bad"}


def sent(*choice, attempt="{handed_id}", transcript="", **position):
    """A review event's inputs: the position, the transcript, a level, a percentage, a comment."""
    at = {"attempt": attempt, "estimate": 3, "word": WORD} | position
    return [json.dumps(at), transcript, 2, None, "", *choice]


LISTED = {"queue": [{"id": "{handed_id}", "learner": ""}]}
ON_THE_ATTEMPT = {
    "accept": {},
    "save": {},
    "correct": {"transcript": "No"},
    "restore": {},
    "discard": {},
    "overrule": {},
    "retry": {},
    "delete": {},
    "look_again": {},
}

VISITS = {
    "/review": TEACHERS,
    "/review?class={class_id}": (TEACHER,),
    "/review?assignment={assignment_id}": (TEACHER,),
    "/review?attempt={handed_id}": (TEACHER,),
    "/review?attempt={attempt_id}": (),  # her own practice
    "/agreement": TEACHERS,
}
EVENTS = {
    **{f"/review {name}": ((TEACHER,), sent(**more)) for name, more in ON_THE_ATTEMPT.items()},
    "/review label": ((TEACHER,), sent("Good")),
    "/review choose_voice": ((TEACHER,), sent(), VOICE),
    "/review? choose_voice": ((), sent(attempt="{attempt_id}"), VOICE),
    "/review? overrule": ((), sent(attempt="{attempt_id}")),
    "/review choose_answer": ((TEACHER,), sent(0)),
    "/review open_other": ((TEACHER,), sent("{handed_id}")),
    "/review? open_other": ((), sent("{attempt_id}")),
    # Another teacher's queue drops her attempt, as it would one that was deleted.
    "/review open_listed": (TEACHERS, sent("{handed_id}", **LISTED)),
    "/review previous": (TEACHERS, sent(**LISTED)),
    "/review skip": (TEACHERS, sent()),
    "/review? skip": ((TEACHER,), sent(assignment_id="{assignment_id}")),
    "/review?class={class_id} skip": ((TEACHER,), sent()),
    "/review? look_again": (TEACHERS, sent(attempt="")),
    "/review pick": (TEACHERS, sent(), {"word": WORD}),
    "/review unpick": (TEACHERS, sent()),
    "/review mark_blind": (TEACHERS, sent(True)),
    "/agreement mark_blind": (TEACHERS, [True]),
    "/agreement adjust": ((), []),  # nobody here has the marks for it
    "/agreement undo_adjustment": (TEACHERS, []),
}
ROUTES = {
    "GET review/{handed_id}/sounds/{number}": ((TEACHER,), None),
    "GET review/{attempt_id}/sounds/{number}": ((), None),
}

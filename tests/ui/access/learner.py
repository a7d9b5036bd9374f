from tests.ui.access.roles import ANA, SPEAKERS

VISITS = {
    "/": SPEAKERS,
    "/history": SPEAKERS,
}
EVENTS = {
    "/ own_task": (SPEAKERS, ["question", "Why?"]),
    "/ discard": ((ANA,), ["{recording_id}"]),
    "/? discard": ((), ["{sent_id}"]),
}
ROUTES = {
    "POST voice": (SPEAKERS, {"text": "Hello."}),
    "POST recordings": (SPEAKERS, {"name": "a", "media_type": ""}),
    "PUT recordings/{recording_id}?offset=3": ((ANA,), b"more"),
    "POST recordings/{recording_id}/prefer": ((ANA,), None),
    "POST recordings/{recording_id}/finish": ((ANA,), None),
    "GET recordings/{sent_id}": ((ANA,), None),
    "GET recordings/{sent_id}/sound": ((ANA,), None),
}

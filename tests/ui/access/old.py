"""Who may reach each route and page of a school, written out apart from the rules in the source.

Each row asks about one learner, Ana, who has not agreed to research, and about her class.
"""

import io

from PIL import Image

from tests.school import PASSWORD, TALK

NOBODY, ANA, CLASSMATE, TEACHER, COLLEAGUE, RESEARCHER = EVERYBODY = (
    "nobody", "Ana", "a classmate", "her teacher", "another teacher", "a researcher",
)  # fmt: skip
LEARNERS, TEACHERS = (ANA, CLASSMATE), (TEACHER, COLLEAGUE)
SPEAKERS = LEARNERS + TEACHERS
SIGNED_IN = (*SPEAKERS, RESEARCHER)
Image.new("RGB", (9, 9)).save(PICTURE := io.BytesIO(), "PNG")
NEWCOMER = {"name": "New", "username": "new", "password": PASSWORD}
WORD = "attempts/{attempt_id}/answers/{number}/words/{place}"

# Who gets through, and what is sent. For anybody else, nothing may change.
ROUTES = {
    "POST account/sign-in": (EVERYBODY, {"username": "teacher", "password": PASSWORD}),
    "POST account/sign-out": (EVERYBODY, None),
    "POST account/join": (EVERYBODY, NEWCOMER | {"code": "{code}"}),
    "POST account/welcome": (EVERYBODY, NEWCOMER | {"code": "{invitation}"}),
    "POST account/password": (SIGNED_IN, {"password": PASSWORD, "new_password": "red bicycle"}),
    "POST account/invitations": (TEACHERS, {"role": "teacher"}),
    "POST people": ((), {"name": "New"}),
    "POST people/{person_id}/choose": ((), None),
    "POST me/teach": ((), None),
    "POST me/stop-teaching": ((), None),
    "GET microphone": ((), None),
    "POST microphone": ((), {"device": ""}),
    "POST me/name": ((*TEACHERS, RESEARCHER), {"name": "Other"}),
    "POST me/join": (LEARNERS, {"code": "{code}"}),
    "POST me/research": (SPEAKERS, {"agreed": False}),
    "POST me/blind": (TEACHERS, {"blind": True}),
    "POST me/delete": ((*LEARNERS, COLLEAGUE, RESEARCHER), None),
    "GET people/{person_id}/export": ((ANA,), None),
    "POST own-task": (SPEAKERS, {"kind": "question", "typed": "Why?"}),
    "POST voice": (SPEAKERS, {"text": "Hello."}),
    "POST recordings": (SPEAKERS, {"name": "a", "media_type": ""}),
    "PUT recordings/{recording_id}?offset=3": ((ANA,), b"more"),
    "POST recordings/{recording_id}/prefer": ((ANA,), None),
    "POST recordings/{recording_id}/finish": ((ANA,), None),
    "POST recordings/{recording_id}/discard": ((ANA,), None),
    "POST recordings/{sent_id}/discard?": ((), None),
    "GET recordings/{sent_id}": ((ANA,), None),
    "GET recordings/{sent_id}/sound": ((ANA,), None),
    "POST attempts": ((ANA,), {"task": TALK.model_dump(), "recordings": ["{recording_id}"]}),
    "POST attempts/{attempt_id}/retry": ((ANA,), None),
    "POST attempts/{attempt_id}/on-topic": ((ANA,), None),
    "POST attempts/{attempt_id}/delete": ((ANA,), None),
    "POST attempts/{attempt_id}/answers/{number}/unfix": ((ANA,), None),
    f"GET {WORD}?text=think": ((ANA,), None),
    f"GET {WORD}/voice?text=think": ((ANA,), None),
    f"POST {WORD}/tries?text=think": ((ANA,), {"recording": "{recording_id}"}),
    f"POST {WORD}/fix?text=think": ((ANA,), {"meant": "sink"}),
    "POST mock-tests": (SPEAKERS, None),
    "POST mock-tests/{test_id}/delete": ((ANA,), None),
    "POST classes": (TEACHERS, {"name": "8A"}),
    "POST classes/{class_id}": ((TEACHER,), {"name": "8A"}),
    "POST classes/{class_id}/code": ((TEACHER,), {"closed": True}),
    "POST classes/{class_id}/teachers": ((TEACHER,), {"colleague": "{third_id}"}),
    "POST classes/{class_id}/teachers/{third_id}/remove": ((TEACHER,), None),
    "POST classes/{class_id}/delete": ((TEACHER,), None),
    "GET classes/{class_id}/gradebook.{kind}": ((TEACHER,), None),
    "PUT classes/{class_id}/roster-preview": ((TEACHER,), b"Name\nCleo"),
    "POST classes/{class_id}/learners": ((TEACHER,), {"names": ["Cleo"], "references": [""]}),
    "POST classes/{class_id}/slips": ((TEACHER,), {"again": True}),
    "POST classes/{class_id}/learners/{person_id}": ((TEACHER,), {"name": "An", "child": True}),
    "POST classes/{class_id}/learners/{person_id}/password": ((TEACHER,), None),
    "POST classes/{class_id}/learners/{person_id}/research": ((TEACHER,), {"agreed": True}),
    "POST classes/{class_id}/learners/{person_id}/remove": ((TEACHER,), {"wholly": True}),
    "POST classes/{class_id}/merge": ((TEACHER,), {"kept": "{person_id}", "other": "{ben_id}"}),
    "POST classes/{class_id}/assignments": ((TEACHER,), {"task": "bread"}),
    "POST adjustment": ((), None),  # nobody here has the marks for it
    "POST adjustment/undo": (TEACHERS, None),
    "POST assignments/{assignment_id}": ((TEACHER,), {"hidden": True}),
    "POST assignments/{assignment_id}/release": ((TEACHER,), None),
    "POST assignments/{assignment_id}/delete": ((TEACHER,), None),
    "POST assignments/{assignment_id}/match": ((TEACHER,), {"files": ["Ana.mp3"]}),
    "POST assignments/{assignment_id}/hand-ins": (
        (TEACHER,),
        {"learner": "{person_id}", "recordings": ["{upload_id}"]},
    ),
    "POST written-tasks": (
        (TEACHER,),
        {"id": "{task_id}", "title": "T", "part": 3, "prompts": "Hi"},
    ),
    "POST written-tasks/{task_id}/delete": ((TEACHER,), None),
    "PUT task-pictures": (TEACHERS, PICTURE.getvalue()),
    "GET task-pictures/{picture_id}": ((*LEARNERS, TEACHER), None),
    "POST review": (TEACHERS, {"attempts": []}),
    "POST review?": ((TEACHER,), {"attempts": [], "class_id": "{class_id}"}),
    "POST review??": ((TEACHER,), {"attempts": [], "assignment": "{assignment_id}"}),
    "GET review/{handed_id}": ((TEACHER,), None),
    "GET review/{attempt_id}": ((), None),  # her own practice
    "GET review/{handed_id}/sounds/{number}": ((TEACHER,), None),
    "GET review/{attempt_id}/sounds/{number}": ((), None),
    "POST review/{handed_id}/accept": ((TEACHER,), {"seen": 0, "value": 3}),
    "POST review/{handed_id}/mark": ((TEACHER,), {"seen": 0, "value": 2}),
    "POST review/{handed_id}/answers/{number}/transcript": ((TEACHER,), {"seen": 0, "text": "No"}),
    "POST review/{handed_id}/answers/{number}/words/{place}": (
        (TEACHER,),
        {"seen": 0, "label": "Good"},
    ),
    "POST review/{handed_id}/retry": ((TEACHER,), None),
    "POST review/{handed_id}/delete": ((TEACHER,), None),
    "POST attempts/{handed_id}/delete": ((), None),
    "POST attempts/{handed_id}/answers/{number}/unfix": ((), None),
    "GET research/{shared_id}/sounds/{number}": ((RESEARCHER,), None),
    "GET research/{handed_id}/sounds/{number}": ((), None),
    "POST research/{shared_id}/what-if": ((RESEARCHER,), {"content_of": "{shared_id}"}),
    "POST research/{shared_id}/what-if?": ((), {"content_of": "{handed_id}"}),
    "POST research/{handed_id}/what-if": ((), {}),
    "GET plotly.js": (EVERYBODY, None),
}
PUBLIC_FOLDERS = {"/oracy/static", "/oracy/pictures"}

# Who is shown the page, and not a refusal or the sign-in form.
VISITS = {
    "/": SPEAKERS,
    "/task?id=bread": SPEAKERS,
    "/task?again={attempt_id}": (ANA,),
    "/task?unsent={recording_id}": (ANA,),
    "/task?assignment={assignment_id}": LEARNERS,
    "/mock": SPEAKERS,
    "/mock?test={test_id}": (ANA,),
    "/progress": SPEAKERS,
    "/history": SPEAKERS,
    "/result?attempt={attempt_id}": (ANA,),
    "/result?attempt={handed_id}": (ANA,),
    "/people": SIGNED_IN,
    "/assignments": LEARNERS,
    "/classes": TEACHERS,
    "/class?id={class_id}": (TEACHER,),
    "/class-results?id={class_id}": (TEACHER,),
    "/class-learners?id={class_id}": (TEACHER,),
    "/class-settings?id={class_id}": (TEACHER,),
    "/assignment?id={assignment_id}": (TEACHER,),
    "/review": TEACHERS,
    "/review?class={class_id}": (TEACHER,),
    "/review?assignment={assignment_id}": (TEACHER,),
    "/review?attempt={handed_id}": (TEACHER,),
    "/review?attempt={attempt_id}": (),
    "/agreement": TEACHERS,
    "/my-tasks": TEACHERS,
    "/my-tasks?id={task_id}": (TEACHER,),
    "/research": (RESEARCHER,),
    "/research?attempt={shared_id}": (RESEARCHER,),
    "/research?attempt={handed_id}": (),
    "/research-figures": (RESEARCHER,),
    "/runs": (RESEARCHER,),
    "/sign-in": (),
    "/join": EVERYBODY,
    "/welcome?token={invitation}": EVERYBODY,
    "/welcome?token=guess": (),
}
# What of Gradio's own answers at all, besides the pages. None of it holds anybody's data.
GRADIO_OPEN = {
    "/gradio_api/queue/join", "/gradio_api/queue/data", "/config", "/theme.css", "/favicon.ico",
    "/manifest.json", "/static/x", "/assets/x", "/svelte/x", "/gradio_api/app_id",
}  # fmt: skip

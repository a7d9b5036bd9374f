"""Writing and editing a teacher's own tasks."""

from storage.people.person import Person
from ui.pages.frame import Query, View
from ui.services import Services


def page(services: Services, teacher: Person, query: Query) -> View:
    task = services.written_tasks.get(teacher, query["id"]) if "id" in query else None
    return View(("my_tasks",), {"own_tasks": services.written_tasks.of(teacher), "task": task})

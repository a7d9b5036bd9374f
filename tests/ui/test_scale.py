"""What a page asks of the database does not grow with the class, nor with its work."""

import pytest
from sqlalchemy import event

from engine.bundle import Bundle
from tests.school import result
from ui.pages import frame
from ui.pages.index import PAGES
from ui.services import SESSION, Services

SCORED = result(3, "I think so")
TEACHERS = ("/classes", "/review", "/class", "/class-results", "/class-learners", "/assignment")
LEARNERS = ("/history", "/progress", "/assignments")


@pytest.fixture
def drawn(school):
    services = Services(school.database, Bundle.open(), "http://localhost")

    def drawn(person, address, **query):
        html = frame.draw(services, PAGES[address], {SESSION: school.tokens[person.id]}, query)[0]
        assert 'id="problem"' not in "".join(html)
        return "".join(html)

    return drawn


def test_the_number_of_queries_is_the_same_for_a_larger_class(school, drawn):
    ana, asked = school.learners[0], []
    school.sign_in(ana)
    event.listen(school.database.engine, "before_cursor_execute", lambda *a: asked.append(a[2]))

    def counts(learners, assignments):
        for assignment in [school.set() for _ in range(assignments)]:
            names = [school.hand_in(learner, assignment, SCORED) for learner in learners]
            school.mark(names[0], 3)
        found = {}
        for address in (*TEACHERS, *LEARNERS):
            asked.clear()
            name = assignment.id if address == "/assignment" else school.class_id
            drawn(ana if address in LEARNERS else school.teacher, address, id=name)
            found[address] = len(asked)
        return found

    few = counts(school.learners, 1)
    assert min(few.values()) > 2
    assert counts([ana, *school.enrol(*(f"Learner {n}" for n in range(12)))], 3) == few

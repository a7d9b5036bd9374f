from datetime import UTC, datetime

from storage.reports.learner_assignments import by_state


def test_assignments_are_due_soonest_first_until_handed_in_and_then_marked(school):
    ana = school.learners[0]
    undated, sent, marked = school.set(), school.set(), school.set()
    later, sooner = (school.set(due_at=datetime(year, 1, 1, tzinfo=UTC)) for year in (2091, 2090))
    school.hand_in(ana, sent, 3)
    school.mark(school.hand_in(ana, marked, 3), 3.0)
    found = by_state(school.assignments.of_learner(ana))
    assert [work.assignment for work in found.due] == [sooner, later, undated]
    assert [work.assignment for work in found.handed_in] == [sent]
    assert [work.assignment for work in found.marked] == [marked]

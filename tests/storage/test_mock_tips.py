from dataclasses import fields
from types import SimpleNamespace

from engine.result import Feedback, Tip
from storage.attempts.mock_tests import MockTest


def test_each_part_gives_a_tip_on_a_new_criterion_if_it_has_one():
    def attempt(part, *criteria):
        tips = [Tip(text=f"{name} {part}", criterion=name) for name in criteria]
        return SimpleNamespace(result=SimpleNamespace(feedback=Feedback(tips=tips)))

    parts = {1: attempt(1, "task"), 3: attempt(3, "task", "fluency"), 4: attempt(4, "task")}
    test = MockTest(**{field.name: None for field in fields(MockTest)} | {"attempts": parts})
    assert test.tips == {"task 1": 1, "fluency 3": 3, "task 4": 4}

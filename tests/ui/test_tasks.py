import shutil
from datetime import datetime

import pytest

from engine.feedback.wording import data
from engine.phones.lexicon import look_up
from ui import tasks
from ui.tasks import TaskError, bank


@pytest.mark.parametrize(("part", "prompts"), {1: 6, 2: 8, 3: 1, 4: 1, 5: 5}.items())
def test_each_part_has_ten_tasks_of_its_shape(part, prompts):
    assert len(bank()[part].tasks) >= 10
    shapes = {
        (len(task.prompts), len(task.phrases), len(task.samples), bool(task.picture))
        for task in bank()[part].tasks
    }
    assert shapes == {(prompts, 0, 0, False) if part == 2 else (prompts, 5, prompts, part == 4)}


def test_the_scorer_is_given_a_diagrams_description(tmp_path):
    assert "yeast" in tasks.find("bread").task.answer(0, tmp_path).question


@pytest.mark.parametrize("sound", data("sounds"))
def test_every_sound_has_a_drill_that_is_full_of_it(sound):
    prompts = tasks.drill(sound, ["mine"]).prompts
    phones = [p for entry in look_up(" ".join(prompts), None) for p in entry.pronunciations[0]]
    assert prompts[1] == "mine."
    assert sum(sound in (phone, phone.rstrip("012")) for phone in phones) >= 8


def test_the_next_task_is_from_the_part_that_has_waited_longest():
    tried = {}
    for day in range(1, 8):
        tried[tasks.suggested(tried).id] = datetime(2026, 1, day)
    assert [tasks.find(name).part for name in tried] == [1, 2, 3, 4, 5, 1, 2]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('id = "glass"', 'id = "home"', "two tasks have the id home"),
        ("glass.svg", "none.svg", "part4.toml.*none.svg"),
        ('id = "glass"', 'id = "glass', "part4.toml.*line"),
    ],
)
def test_a_mistake_in_the_bank_is_named(tmp_path, monkeypatch, old, new, message):
    monkeypatch.setattr(tasks, "DATA", shutil.copytree(tasks.DATA, tmp_path / "data"))
    path = tasks.DATA / "tasks/part4.toml"
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8-sig")
    with pytest.raises(TaskError, match=message):
        bank.__wrapped__()


def test_a_pasted_text_gets_time_to_be_read():
    task = tasks.own("word\n\t" * 100, read=True)
    assert (task.part, task.prompts, tasks.seconds(task)) == (2, (" ".join(["word"] * 100),), [120])


@pytest.mark.parametrize("typed", [" ", "你好?", "a" * 3001])
def test_an_own_task_needs_some_english_and_not_too_much(typed):
    with pytest.raises(TaskError):
        tasks.own(typed, read=False)

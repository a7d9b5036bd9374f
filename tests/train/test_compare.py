"""What `oracy compare` and the Runs page say of bad folders and of comparisons left out."""

import csv
import html
from urllib.parse import urlencode

import pytest
from typer.testing import CliRunner

from app import cli
from engine.bundle import Bundle
from engine.errors import OracyError
from engine.research import predictions, runs
from engine.research.predictions import Prediction
from storage.db.database import Database
from tests.ui.tab import Tab, client_of
from train.run_folder import RunFolder
from ui.services import Services

HEADER = b"id,speaker,score,mark\n"
pytestmark = pytest.mark.usefixtures("few_resamples")


def write_run(folder, error=0.1, ids="abc", mark=2):
    (files := folder / "run").mkdir(parents=True)
    each = [
        Prediction(id=name, speaker=name, score=mark + error * number, mark=mark)
        for number, name in enumerate(ids, 1)
    ]
    predictions.write(each, files / "predictions.csv")
    (files / "curves.csv").write_text("name,step,value\nCASA/loss,1,0.75\n")
    return files


def command(folder):
    """The runs in its table, and what else it says."""
    result = CliRunner().invoke(cli, ["compare", str(folder), "--csv"], catch_exceptions=False)
    assert result.exit_code == 0
    return [row["run"] for row in csv.DictReader(result.stdout.splitlines())], result.stderr


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    services = Services(Database(tmp_path_factory.mktemp("home")), Bundle.open())

    def page(folder, **query):
        services.runs = folder
        return html.unescape(Tab(client_of(services), f"/runs?{urlencode(query)}").text)

    return page


@pytest.mark.parametrize(
    ("file", "content", "compared", "said"),
    [
        ("predictions.csv", b"", False, "run/predictions.csv: expected a header"),
        ("predictions.csv", HEADER, False, "has no rows"),
        ("predictions.csv", HEADER + b"a,a,2,2\nb,b,2", False, "line 3: expected 4 cells, found 3"),
        ("predictions.csv", HEADER + b"a,a,high,2\n", False, "line 2: score"),
        ("predictions.csv", HEADER + b"a,a,nan,2\n", False, "the score of a is nan"),
        ("predictions.csv", HEADER + b"a,a,2,\n", False, "has both a score and a mark"),
        ("predictions.csv", b"\xff\0\0", False, "is not UTF-8"),
        ("predictions.csv", HEADER + b"a,a,2,2.", True, "may be cut short"),
        ("predictions.csv", HEADER + b"a,a,2,2\n" * 2, True, "repeats ids, such as a"),
        ("report.json", b'{"test": {"attempts": 9}}', False, "3 rows, but report.json counts 9"),
        ("report.json", b'{"test": {', True, "run/report.json, line 1: expected JSON"),
        ("settings.json", b"[]", True, "run/settings.json: expected a JSON object"),
        ("../manifest.json", b"", True, "bad: manifest.json, line 1: expected JSON"),
        ("curves.csv", b"name,step,value\nCASA/lo", True, "left out: run/curves.csv, line 2"),
        ("curves.csv", b"name,step,value\nloss,1,\n", True, "expected a step and a value"),
        ("curves.csv", b"\0" * 200_000, True, "left out: run/curves.csv, line 1"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_a_bad_folder_is_listed_and_the_others_are_shown(
    page, tmp_path, file, content, compared, said
):
    write_run(tmp_path / "baseline")
    write_run(tmp_path / "good", 0.2)
    (write_run(tmp_path / "bad", 0.3) / file).write_bytes(content)
    rows, notes = command(tmp_path)
    assert rows == (["baseline", "bad", "good"] if compared else ["baseline", "good"])
    shown = page(tmp_path, b="bad")
    assert (said in notes, said in shown, '["good", 1, 3,' in shown) == (True, True, True)


def test_unfinished_runs_and_other_folders_are_listed(page, tmp_path, caplog):
    write_run(tmp_path / "baseline")
    write_run(tmp_path / "good", 0.2)
    (tmp_path / "copied").mkdir()
    (tmp_path / "early/run").mkdir(parents=True)
    (tmp_path / "early/run/settings.json").write_text("{}")
    for text in (command(tmp_path)[1], page(tmp_path)):
        assert "early is not compared: it has not finished." in text
        assert "copied is left out: it has no readable run/ folder." in text
    assert "<b>+0.216</b>" in page(tmp_path)  # 0.1 times the root mean square of 1, 2 and 3
    assert runs.ablations(runs.find([tmp_path])).column("run") == ["baseline", "good"]
    assert "early is not compared" in caplog.text


@pytest.mark.parametrize(
    ("others", "said"),
    [
        ({}, "Only baseline has test scores and marks"),
        ({"x-seed1": {"ids": "de"}}, "x against baseline: not compared, as they have no marked"),
        ({"x-seed1": {"mark": 3}}, "the marks differ on 3 of the 3 ids"),
        ({"x-seed1": {"ids": "ab"}}, "compared on only 2 of 3 predictions"),
        ({"x-seed1": {"ids": "a"}}, "no p over speakers, as that needs 2 speakers in common"),
        ({"x-seed1": {}}, "no p over speakers, as the difference is the same for every speaker"),
        ({"x-seed1": {}, "x-seed3": {}}, "needs 2 seeds in common and they have 1"),
        ({"x-seed1": {}, "x-seed2": {}, "x-seed3": {}}, "the seeds that only one has: 3"),
        ({"x-seed1": {}, "x-seed2": {"ids": "de"}}, "x: its seeds differ in what they scored"),
    ],
)
def test_a_comparison_that_is_left_out_has_its_reason(page, tmp_path, others, said):
    for name, options in ({"baseline-seed1": {}, "baseline-seed2": {}} | others).items():
        write_run(tmp_path / name, **options)
    assert (said in command(tmp_path)[1], said in page(tmp_path)) == (True, True)


def test_sound_runs_get_no_notes_and_a_replaced_baseline_gets_one(page, tmp_path):
    for name, error in {"a-seed1": 0.1, "a-seed2": 0.2, "b-seed1": 0.3, "b-seed2": 0.6}.items():
        write_run(tmp_path / name, error)
    found = runs.find([tmp_path])
    assert (runs.compare(found, "a").notes, runs.problems([tmp_path], found)) == ((), [])
    said = "No run called baseline can be compared, so a takes its place."
    assert (command(tmp_path)[1], said in page(tmp_path)) == (f"{said}\n", True)


def test_seeds_are_paired_on_what_both_scored(tmp_path):
    for seed in (1, 2):
        write_run(tmp_path / f"baseline-seed{seed}", seed / 10)
        write_run(tmp_path / f"x-seed{seed}", seed / 10, ids="ab")
    assert runs.compare(runs.find([tmp_path])).table.column("p over seeds") == [None, None]


def test_the_page_says_which_choice_it_replaced(page, tmp_path):
    write_run(outer := tmp_path / "x")
    write_run(outer / "baseline")
    write_run(outer / "x", 0.2)
    shown = page(outer, a="gone", b="baseline")
    assert "There is no run called gone, so x is shown in its place." in shown
    assert "Two runs are called x, so the outer one is left out." in shown
    assert "Both are x. Choose two different runs." in page(outer, a="x", b="x")
    assert "There is no second run to compare with." in page(outer / "x")
    with pytest.raises(OracyError, match="Two runs are called x"):
        command(outer)


def test_a_run_that_stopped_in_mid_line_is_taken_up_with_whole_curves(tmp_path):
    folder = RunFolder(tmp_path / "out", {"seed": 1})
    with folder.open():
        (folder.folder / "curves.csv").write_text("name,step,value\nloss,1,0.5\nloss,2")
    with folder.open():
        folder.plot("loss", 2, 0.25)
    assert runs.Run(folder.out).curves() == {"loss": [(1, 0.5), (2, 0.25)]}
    (folder.folder / "settings.json").write_text('{"seed"')
    with pytest.raises(OracyError, match=r"settings\.json, line 1: expected JSON"), folder.open():
        pass

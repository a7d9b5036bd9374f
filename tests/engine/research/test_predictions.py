import pytest

from engine.errors import OracyError
from engine.research import predictions, runs
from engine.research.predictions import Prediction


def made(scores, marks, **more):
    each = enumerate(zip(scores, marks, strict=True))
    return [Prediction(id=str(n), speaker=str(n), score=s, mark=m, **more) for n, (s, m) in each]


def test_the_figures_by_hand():
    found = predictions.figures(made([2.7, 3, 4, 3.5, None], [2.2, 3, 3, 5, 4], part=3))
    assert (found["overall_count"], found["overall_within_0.5"], found["overall_within_1.0"]) == (
        4,
        0.5,
        0.75,
    )
    assert (
        found["overall_rmse"] == found["part_3_rmse"] == pytest.approx((3.5 / 4) ** 0.5, abs=1e-4)
    )
    assert found["overall_src"] == pytest.approx(3 / (5 * 4.5) ** 0.5, abs=1e-4)  # with a tie
    assert (found["B1_count"], found["C1_rmse"], "B1_pcc" in found) == (2, 1.5, False)
    assert found["overall_rmse_low"] < found["overall_rmse"] < found["overall_rmse_high"]


def test_overall_is_each_speakers_mean_against_their_own_mark():
    parts = [one.but(speaker="a", overall_mark=3.25) for one in made([2, 4], [3, 3])]
    assert predictions.figures(parts)["overall_rmse"] == 0.25


def test_more_attempts_by_the_same_speakers_narrow_no_interval():
    few = made([2, 3, 4, 3.5], [2.2, 3, 3, 5])
    assert (
        predictions.figures(few * 9)["overall_rmse_low"]
        == predictions.figures(few)["overall_rmse_low"]
    )


def test_shares_by_hand():
    every = [
        *made([2], [2], from_delivery=-0.25, from_content=-0.75),
        *made([4], [4], from_delivery=0.75, from_content=0.25),
    ]
    table = predictions.shares(every)
    assert dict(zip(table.column("group"), table.column("delivery share"), strict=True)) == {
        "all": 0.5,
        "A2": 0.25,
        "B2": 0.75,
    }


def test_the_ablation_table_by_hand(tmp_path):
    errors = {
        "baseline-seed1": 0.1,
        "baseline-seed2": 0.3,
        "a-seed1": 0.4,
        "a-seed2": 0.8,
        "other": 0,
    }
    for name, error in errors.items():
        (tmp_path / name / "run").mkdir(parents=True)
        marks = [3, 3 if error else 4]
        predictions.write(
            made([3 + error, 3 - error], marks), tmp_path / name / "run/predictions.csv"
        )
    table = runs.ablations(runs.find([tmp_path]))
    baseline, ablated, other = (dict(zip(table.columns, row, strict=True)) for row in table.rows)
    assert (baseline["run"], baseline["rmse"], ablated["rmse"], ablated["sd"]) == (
        "baseline",
        0.2,
        0.6,
        0.2828,
    )
    # The seeds differ by 0.3 and 0.5, so t is 4 with one degree of freedom.
    assert (ablated["p over seeds"], ablated["change"]) == (
        0.156,
        pytest.approx(0.4**0.5 - 0.05**0.5, abs=1e-4),
    )
    assert other["change"] is None  # its marks are another corpus's
    with pytest.raises(OracyError, match="Two runs are called other"):
        runs.ablations([runs.Run(tmp_path / "other"), runs.Run(tmp_path / "elsewhere/other")])

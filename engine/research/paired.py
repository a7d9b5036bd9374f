"""Paired tests between two sets of predictions, with the reason for each that cannot be made."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from engine.research import predictions
from engine.research.predictions import Prediction

ROUNDING = 1e-9  # differences that vary by less are the same


@dataclass(frozen=True)
class Paired:
    figures: dict[str, float]
    notes: tuple[str, ...] = ()  # what is left out and why, each to follow "A against B: "


def over_speakers(
    ours: Sequence[Sequence[Prediction]], theirs: Sequence[Sequence[Prediction]]
) -> Paired:
    """Compute our RMSE less theirs on what both scored, with a paired t-test over speakers.

    Each side is one or more seeds' predictions, whose squared errors are averaged.
    """
    each = [_by_id(own) for own in (*ours, *theirs)]
    if not all(each):
        return Paired({}, ("not compared, as one has no test attempt with a score and a mark.",))
    if not (shared := [key for key in each[0] if all(key in own for own in each)]):
        why = "they have no marked test predictions in common"
        return Paired({}, (f"not compared, as {why}. One is of another corpus or split.",))
    if differing := sum(len({own[key].mark for own in each}) > 1 for key in shared):
        why = f"the marks differ on {differing} of the {len(shared)} ids that they share"
        return Paired({}, (f"not compared, as {why}. They come from another corpus or marking.",))
    scores = np.array([[own[key].score for key in shared] for own in each], float)
    errors = (scores - np.array([each[0][key].mark for key in shared], float)) ** 2
    pair = np.stack([errors[: len(ours)].mean(axis=0), errors[len(ours) :].mean(axis=0)], axis=1)
    _, owners = np.unique([each[0][key].speaker for key in shared], return_inverse=True)
    test = _t_test(np.bincount(owners, pair[:, 0] - pair[:, 1]), "speaker")
    change = float(-np.diff(np.sqrt(pair.mean(axis=0)))[0])
    notes = test.notes
    if len(shared) < (total := len(set().union(*each))):
        why = "as some run lacks the rest"
        notes = (f"compared on only {len(shared)} of {total} predictions, {why}.", *notes)
    return Paired({"compared on": len(shared), "change": change} | test.figures, notes)


def over_seeds(ours: Mapping[str, float], theirs: Mapping[str, float]) -> Paired:
    """Run a paired t-test over seeds. Each side maps a seed to its RMSE."""
    shared = [seed for seed in ours if seed in theirs]
    test = _t_test([ours[seed] - theirs[seed] for seed in shared], "seed")
    if len(shared) > 1 and (unpaired := sorted(ours.keys() ^ theirs.keys())):
        note = f"p over seeds leaves out the seeds that only one has: {', '.join(unpaired)}."
        return Paired(test.figures, (note, *test.notes))
    return test


def _by_id(own: Sequence[Prediction]) -> dict[str, Prediction]:
    return {one.id: one for one in predictions.headline(own)}


def _t_test(differences: Any, unit: str) -> Paired:
    """Run a two-sided t-test. Where it is not defined, p is NaN."""
    name = f"p over {unit}s"
    if len(differences) < 2:
        why = f"that needs 2 {unit}s in common and they have {len(differences)}"
    elif np.ptp(differences) < ROUNDING:
        why = f"the difference is the same for every {unit}"
    else:
        return Paired({name: float(scipy.stats.ttest_1samp(differences, 0).pvalue)})
    return Paired({name: np.nan}, (f"no {name}, as {why}.",))

"""Agreement between scores and marks."""

import numpy as np
from numpy.typing import ArrayLike


def pcc(scores: ArrayLike, marks: ArrayLike) -> float:
    return float(np.corrcoef(np.asarray(scores), np.asarray(marks))[0, 1])


def mse(scores: ArrayLike, marks: ArrayLike) -> float:
    return float(np.mean((np.asarray(scores) - np.asarray(marks)) ** 2))


def rmse(scores: ArrayLike, marks: ArrayLike) -> float:
    return float(np.sqrt(mse(scores, marks)))


def agreement(name: str, scores: ArrayLike, marks: ArrayLike) -> dict[str, float]:
    with np.errstate(invalid="ignore", divide="ignore"):  # marks that are all alike have no PCC
        return {f"{name}_pcc": pcc(scores, marks), f"{name}_rmse": rmse(scores, marks)}


def mcc(labels: ArrayLike, marks: ArrayLike) -> float:
    """Matthews' correlation over several classes, which are numbered from 0."""
    classes = np.eye(1 + max(np.max(labels), np.max(marks)))
    ours, theirs = (classes[np.asarray(each)] for each in (labels, marks))
    ours, theirs = ours - ours.mean(axis=0), theirs - theirs.mean(axis=0)
    spread = np.sqrt((ours**2).sum() * (theirs**2).sum())
    return float((ours * theirs).sum() / spread) if spread else 0.0


def rounded(metrics: dict[str, float]) -> dict[str, float]:
    """Leaves out what had too little data to be defined."""
    return {name: round(value, 4) for name, value in metrics.items() if np.isfinite(value)}

"""Find hand-ins at one assignment that have nearly the same words.

Each is compared with the others once, when it is scored. A page reads only the pairs found.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Select, delete, select
from sqlalchemy.orm import Session, aliased

from engine.attempt import READ_ALOUD, Task
from engine.result import Assessment
from engine.text.readings import spoken_words
from engine.text.words import is_filler
from storage.db.tables import AttemptRow, HandInRow, SameWordsRow

RUN = 4  # words; few enough that most runs come through a recogniser's errors
# In shared runs, and as a share of the shorter hand-in. In JLE's training interviews, descriptions
# of one picture share up to 29 words, but for two pairs who seem to have learned one script.
MIN_WORDS, MIN_SHARE = 30, 0.4
MAX_KEPT = 3  # for each hand-in, or a class that all said the same would store its square

Runs = dict[tuple[str, ...], int]  # where each first begins


@dataclass(frozen=True)
class SimilarHandIn:
    id: str
    learner_id: str


def own_words(task: Task, result: Assessment) -> list[str]:
    """List what the learner said, less the task's words and any read from a sample."""
    given = set(spoken_words(" ".join([*task.prompts, task.description])))
    said = (
        word.text
        for answer in result.answers
        for place, word in enumerate(answer.words)
        if not (word.other_voice or place in answer.copied or is_filler(word.text))
    )
    return [word for word in spoken_words(" ".join(said)) if word not in given]


def runs(words: Sequence[str]) -> Runs:
    each = zip(*(words[n:] for n in range(RUN)), strict=False)
    return {run: start for start, run in reversed(list(enumerate(each)))}


def shared_words(one: Runs, other: Runs) -> int:
    """Count the words in runs that both have. It is 0 unless they are nearly the same."""
    both = one.keys() & other.keys()
    count = min(len({own[run] + n for run in both for n in range(RUN)}) for own in (one, other))
    shorter = min(len(one), len(other)) + RUN - 1
    return count if count >= max(MIN_WORDS, MIN_SHARE * shorter) else 0


def compare(session: Session, attempt: AttemptRow) -> None:
    """Pair a hand-in that has just been scored with the other learners' that are most like it."""
    if not (row := attempt.hand_in) or attempt.task["part"] == READ_ALOUD:
        return
    if (words := _words(attempt)) == row.words:
        return
    row.words, own = words, runs(words.split())
    erase(session, [attempt.id])
    counts = {name: shared_words(own, runs(text.split())) for name, text in _others(session, row)}
    alike = sorted(filter(counts.get, counts), key=lambda name: -counts[name])
    for name in alike[:MAX_KEPT]:
        session.add(SameWordsRow(attempt_id=attempt.id, other_id=name))
        session.add(SameWordsRow(attempt_id=name, other_id=attempt.id))


def listed(session: Session, which: ColumnElement[bool]) -> dict[str, list[SimilarHandIn]]:
    """List the other learners' hand-ins that are like each of these, by its id."""
    other = aliased(AttemptRow)
    query = select(SameWordsRow.attempt_id, other.id, other.person_id).select_from(SameWordsRow)
    query = query.join(HandInRow, HandInRow.attempt_id == SameWordsRow.attempt_id).join(AttemptRow)
    query = query.join(other, other.id == SameWordsRow.other_id).order_by(other.created_at)
    found = defaultdict(list)
    # Two accounts may since have been merged.
    for name, *theirs in session.execute(
        query.where(which, other.person_id != AttemptRow.person_id)
    ):
        found[name].append(SimilarHandIn(*theirs))
    return dict(found)


def erase(session: Session, names: Collection[str] | Select[str]) -> None:
    for side in (SameWordsRow.attempt_id, SameWordsRow.other_id):
        session.execute(delete(SameWordsRow).where(side.in_(names)))


def _words(attempt: AttemptRow) -> str:
    result = Assessment.model_validate(attempt.result)
    return " ".join(own_words(Task.model_validate(attempt.task), result))


def _others(session: Session, row: HandInRow) -> Iterator[tuple[str, str]]:
    """Yield the id and the words of each scored hand-in by another learner."""
    learner_id = session.get_one(AttemptRow, row.attempt_id).person_id
    query = select(HandInRow.attempt_id, HandInRow.words).filter_by(assignment_id=row.assignment_id)
    query = query.join(AttemptRow).where(AttemptRow.person_id != learner_id)
    scored = HandInRow.words.is_not(None) | HandInRow.summary.is_not(None)
    for name, words in session.execute(query.where(scored)).all():
        if words is None:  # scored by an Oracy that did not keep them
            words = _words(session.get_one(AttemptRow, name))
            session.get_one(HandInRow, name).words = words
        yield name, words

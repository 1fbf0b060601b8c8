"""Choose the cosines by which `group` decides. It needs EIGENFACES_DATA.

    python scripts/learn.py grouping

Only every second person of each set is used. From the present rule, each cosine is moved for as
long as that helps. Copy what it prints into eigenfaces/archive/clustering.py.
"""

from dataclasses import replace
from functools import cache

from benchmarks.accuracy import data_folder
from benchmarks.common import print_table
from benchmarks.heaps import AMONG_STRANGERS, TARGETS, Heap, Score, heaps, mean_score, pools

from eigenfaces.archive.clustering import RULE, Rule

STEPS = {
    "copy": 0.01,
    "alike": 0.02,
    "link": 0.01,
    "slack": 0.01,
    "of_looser": 0.02,
    "of_tighter": 0.03,
    "luck": 0.02,
    "face_margin": 0.005,
    "group_margin": 0.01,
    "of_members": 0.03,
}
SPARE_PRECISION, SPARE_RECALL = 0.01, 0.03  # beyond each target, for other people
WORTH_A_STEP = 0.005  # a smaller gain is chance


def learn() -> None:
    """Search and print."""
    search(heaps(pools(data_folder()), half=0))


def search(drawn: dict[str, list[Heap]]) -> None:
    """Climb to the rule that falls least short of the targets, and then recalls the most."""

    @cache
    def scores(rule: Rule) -> dict[str, Score]:
        return {name: mean_score(each.score(rule) for each in drawn[name]) for name in drawn}

    def merit(rule: Rule) -> float:
        short = sum(_shortfall(own, TARGETS[name]) for name, own in scores(rule).items())
        return scores(rule)[AMONG_STRANGERS].recall - 5 * short

    rule, last = RULE, None
    while rule != last:
        last = rule
        for name, step in STEPS.items():
            moved = [{name: round(getattr(rule, name) + each, 3)} for each in (-step, step)]
            best = max((replace(rule, **each) for each in moved), key=merit)
            rule = best if merit(best) > merit(rule) + WORTH_A_STEP else rule
    rows = [(name, str(own)) for name, own in scores(rule).items()]
    print_table(str(rule), ("Heap", "Precision, recall, groups of nobody, people whole"), rows)


def _shortfall(own: Score, target: Score) -> float:
    """A wrong face costs the user more than a missing one, and a group of nobody more still."""
    return (
        2 * max(target.precision + SPARE_PRECISION - own.precision, 0)
        + max(target.recall and target.recall + SPARE_RECALL - own.recall, 0)
        + max(own.nobody - target.nobody / 2, 0) / 50
        + max(target.whole - own.whole, 0) / 2
    )

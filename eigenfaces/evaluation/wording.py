"""An evaluation in words, for the terminal and the report alike. `figures` is its `to_dict()`."""

from typing import Any, NamedTuple

from eigenfaces.runtime.wording import count

_BALANCE = "where false matches and false non-matches balance"


class Headline(NamedTuple):
    """One figure: its label, its value and interval as text, and what it means."""

    label: str
    value: str
    interval: str
    meaning: str


def protocol(figures: dict[str, Any]) -> str:
    """What was tried on what, and how the faces were aligned."""
    if "pairs" in figures:
        folds = "of the file" if figures["seed"] is None else "that they were dealt into at random"
        return (
            f"The {figures['recipe']} recipe, tried on {count(figures['pairs'], 'pair')}, "
            f"in the {figures['folds']} folds {folds}. {figures['alignment']}"
        )
    people = count(figures["people"], "person", "people")
    tried = count(figures["probes"], "probe")
    if figures["strangers"]:
        tried += f" and {count(figures['strangers'], 'photo')} of strangers"
    how = f", by {figures['folds']}-fold cross-validation" if figures["folds"] else ""
    method = f"The {figures['recipe']} recipe" if _has_threshold(figures) else figures["recipe"]
    return f"{method} with {people} enrolled, tried on {tried}{how}. {figures['alignment']}"


def headlines(figures: dict[str, Any]) -> list[Headline]:
    """The figures that could be measured."""
    if "pairs" in figures:
        rows = _verification_rows(figures)
        spans = {"accuracy": f"± {percent(figures['accuracy_se'])}"}
    else:
        rows = _identification_rows(figures)
        spans = {
            key: " to ".join(map(percent, ends or ())) for key, ends in figures["intervals"].items()
        }
    return [
        Headline(label, percent(figures[key]), spans.get(key, ""), meaning)
        for key, label, meaning in rows
        if figures[key] is not None
    ]


def _verification_rows(figures: dict[str, Any]) -> list[tuple[str, str, str]]:
    own = f"of pairs are right at verify's own threshold, for {100 * figures['settings']['far']:g}%"
    return [
        ("accuracy", "Accuracy", "of pairs are right at the threshold best for the other folds"),
        ("auc", "Area under ROC", "of the time, one person's pair is nearer than two people's"),
        ("eer", "Equal error rate", _BALANCE),
        ("accuracy_at_threshold", "Accuracy in use", f"{own} of strangers"),
        ("fmr_at_threshold", "False matches", "of two people's pairs are errors in use"),
        ("fnmr_at_threshold", "False non-matches", "of one person's pairs are errors in use"),
    ]


def _identification_rows(figures: dict[str, Any]) -> list[tuple[str, str, str]]:
    rank1, rank5 = "of probes lie nearest the right person", "have them among the nearest five"
    if figures["people"] == 1:
        rank1 += ", but nobody else is enrolled"
    if figures["people"] <= 5:
        rank5 += ", which is everyone"
    detected = "are named rightly at the one distance that names 1% of strangers"
    if figures["strangers"] < 100:
        detected = "are named rightly at a distance that names no stranger (under 100 were tried)"
    named = f"of probes get their own name; {percent(figures['named_wrong'])} get a wrong one"
    wrongly = percent(figures["probably_wrong"])
    probably = f'more are called "probably" the right person; {wrongly} the wrong one'
    strangers = "of strangers' photos get a name"
    if figures["strangers"]:
        strangers += f'; {percent(figures["strangers_probably"])} more get a "probably"'
    at_threshold = [
        ("named_right", "Named rightly", named),
        ("probably_right", "Probably", probably),
        ("strangers_named", "Strangers named", strangers),
    ]
    return [
        ("rank1", "Rank-1", rank1),
        ("rank5", "Rank-5", rank5),
        *(at_threshold if _has_threshold(figures) else []),
        ("dir_at_1pct", "DIR at 1%", detected),
        ("eer", "Equal error rate", _BALANCE),
    ]


def _has_threshold(figures: dict[str, Any]) -> bool:
    """A recipe has one. A classifier, or a matrix of distances, names everyone."""
    return figures["settings"]["far"] is not None


def percent(rate: float) -> str:
    """A rate to a tenth of a per cent, or finer if that would round it to all or nothing."""
    digits = 1
    while 0 < rate < 1 and round(100 * rate, digits) in (0, 100):
        digits += 1
    return f"{rate:.{digits}%}"

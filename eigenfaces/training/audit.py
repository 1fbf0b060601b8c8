"""Find the photos of a gallery that may not belong, and the names that may be one person.

The judge is always cross-validation in the shipped face space, since to pixels a change of light
is another person. Faces take long to describe, so unless their weights in that space are at hand,
the judge sees only what the recipe's own trials got wrong.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from eigenfaces.faces.matrix import Faces
from eigenfaces.matching.results import PROBABLE_RATE, Doubt
from eigenfaces.recipes import FOR_PHOTOS
from eigenfaces.recipes.recipe import Settings
from eigenfaces.recipes.robust import ShippedSpace
from eigenfaces.recipes.training_set import TrainingSet
from eigenfaces.training.trials import CrossValidation, Evidence

SMALLEST_JUDGED = 20  # pixels
_MARGIN = 3  # scales of impostors' scores, by which a photo must fall short to be doubted
_RESEMBLES = 0.3  # a stranger rate, below which a likeness is worth a look
_FALSE_DUPLICATES = 0.004  # expected in a gallery, for each two photos that speak for the pair
_WITNESSES = 5  # photos of a person, which are enough to judge by
_BYSTANDERS = 4  # people who are judged too, to show how alike this gallery's people are
_MOST_SUSPECTS = 50  # that are put to the face space

_Findings = tuple[dict[int, Doubt], list[tuple[int, int]]]  # doubts by face, and pairs of people


def audit(
    faces: Faces, validation: CrossValidation, trusted: np.ndarray
) -> tuple[dict[int, Doubt], tuple[tuple[str, str], ...], Evidence]:
    """The doubts by index, the duplicate identities, and the evidence of what remains."""
    evidence, names = validation.evidence(trusted), faces.names
    if evidence.at_chance or min(faces.shape) < SMALLEST_JUDGED:
        return {}, (), evidence
    if ShippedSpace(validation.settings.skip_components) in validation.faces.weighed:
        doubts, duplicates = _judge(faces, evidence)
    else:
        doubts, duplicates = _judge_suspects(faces, evidence, trusted)
    if doubts:
        doubts, evidence = _retry(doubts, validation, trusted)
    pairs = tuple((names[one], names[other]) for one, other in duplicates)
    return doubts, pairs, evidence.without(duplicates)


def doubts_alone(faces: Faces, are_faces: np.ndarray) -> dict[int, Doubt]:
    """The photos that are wrong whatever they are matched with, by index."""
    filed = defaultdict(set)
    doubts: dict[int, Doubt] = {}
    entries = list(zip(faces.fingerprints(), faces.labels, strict=True))
    for fingerprint, name in entries:
        filed[fingerprint].add(name)
    for index, (fingerprint, name) in enumerate(entries):
        if faces.ids[index] in faces.confirmed:
            continue
        if not are_faces[index]:
            doubts[index] = Doubt("It does not look like a face.")
        elif other := min(filed[fingerprint] - {name}, default=None):
            doubts[index] = Doubt(f"The same photo is under two names, {name} and {other}.", other)
    return doubts


def _judge(faces: Faces, evidence: Evidence) -> _Findings:
    """What evidence from the shipped space holds against these faces."""
    duplicates = _duplicates(evidence)
    return _misfits(faces, evidence.without(duplicates)), duplicates


def _judge_suspects(faces: Faces, own: Evidence, trusted: np.ndarray) -> _Findings:
    """Put to the shipped space the photos and people that a recipe's own trials confuse."""
    index, wrong = own.index, own.held[~own.right][:_MOST_SUSPECTS]
    impostors = own.distribution(index.n_people)
    alike = [pair for score, _, pair in _mutual_matches(own) if impostors.rate(score) < _RESEMBLES]
    involved = [*index.people[wrong.faces], *wrong.people, *np.ravel(alike[:_MOST_SUSPECTS])]
    involved += range(_BYSTANDERS if involved else 0)
    suspected = np.isin(np.arange(len(faces)), wrong.faces)
    witnesses = np.isin(index.people, involved) & (index.ranks < _WITNESSES)
    if not len(asked := np.flatnonzero(suspected | witnesses)):
        return {}, []
    some, people = faces.select(asked), np.unique(index.people[asked]).tolist()
    shown = TrainingSet(some.images, some.people)
    shown.weights(ShippedSpace())  # before the folds' threads, which would each weigh them
    validation = CrossValidation(shown, index[asked], Settings(FOR_PHOTOS))
    if (evidence := validation.evidence(trusted[asked])).at_chance:
        return {}, []
    doubts, duplicates = _judge(some, evidence)
    if doubts:
        doubts, _ = _retry(doubts, validation, trusted[asked])
    return (
        {int(asked[at]): doubt for at, doubt in doubts.items() if suspected[asked[at]]},
        [(people[one], people[other]) for one, other in duplicates],
    )


def _retry(
    doubts: dict[int, Doubt], validation: CrossValidation, trusted: np.ndarray
) -> tuple[dict[int, Doubt], Evidence]:
    """A misfiled photo casts doubt on sound ones, which fit their person once it is gone."""
    evidence = validation.evidence(trusted & ~np.isin(np.arange(len(trusted)), list(doubts)))
    cleared = set(evidence.held.faces[evidence.right & ~_fall_short(evidence)])
    return {at: doubt for at, doubt in doubts.items() if at not in cleared}, evidence


def _misfits(faces: Faces, evidence: Evidence) -> dict[int, Doubt]:
    """The photos that, held out, look like someone else or unlike the rest of their person's."""
    held, index, names = evidence.held, evidence.index, faces.names
    impostors, owners = evidence.distribution(len(names)), index.people[held.faces]
    logistic = impostors.straightened()
    margin, doubts = _MARGIN * logistic.scale, dict[int, Doubt]()
    genuine = held.genuine - logistic.centre
    for at in np.flatnonzero(_fall_short(evidence)):
        name, other = names[owners[at]], names[held.people[at]]
        rest = np.delete(genuine, at)[np.delete(owners, at) == owners[at]]
        resembles = impostors.rate(held.scores[at]) < _RESEMBLES
        if resembles and held.scores[at] > held.genuine[at] + margin:
            doubt = Doubt(f"It looks more like {other} than like {name}.", other)
        elif len(rest) > 1 and genuine[at] < np.median(rest) / 3 - margin:
            doubt = Doubt(f"It does not look like the other photos of {name}.")
        else:
            continue
        copies = (index.people == owners[at]) & (index.ranks == index.ranks[held.faces[at]])
        doubts |= dict.fromkeys(np.flatnonzero(copies).tolist(), doubt)
    return {at: doubt for at, doubt in doubts.items() if faces.ids[at] not in faces.confirmed}


def _fall_short(evidence: Evidence) -> np.ndarray:
    """Whether each held-out photo is not even probably its own person."""
    impostors = evidence.distribution(evidence.index.n_people)
    return impostors.rate(evidence.held.genuine) > PROBABLE_RATE


def _duplicates(evidence: Evidence) -> list[tuple[int, int]]:
    """Pairs of people who, left out, are each taken for the other as few strangers would be."""
    found: list[tuple[int, int]] = []
    n_people = evidence.index.n_people
    for score, n_photos, pair in sorted(_mutual_matches(evidence), reverse=True):
        rate = evidence.without([*found, pair]).distribution(n_people).rate(score)
        if rate * max(n_people, 10) > _FALSE_DUPLICATES * min(n_photos, _WITNESSES) ** 2:
            break
        found.append(pair)
    return found


def _mutual_matches(evidence: Evidence) -> Iterator[tuple[float, int, tuple[int, int]]]:
    """Each pair whose photos are mostly matched with each other, after its score and its photos."""
    owners, taken_for, scores = evidence.index.people[evidence.impostors.faces], {}, {}
    for person in set(owners.tolist()):
        own = evidence.impostors[owners == person]
        votes = np.bincount(own.people)
        if 2 * votes.max() > len(own.people):
            taken_for[person], scores[person] = int(votes.argmax()), own.scores
    for person, other in taken_for.items():
        if person < other and taken_for.get(other) == person:
            both = scores[person], scores[other]
            yield float(np.mean(list(map(np.median, both)))), min(map(len, both)), (person, other)

"""What would make an evaluation's figures mislead. Each check yields its warnings, if any."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial

import numpy as np

from eigenfaces.evaluation.attempts import Attempts
from eigenfaces.evaluation.features import Samples
from eigenfaces.faces.matrix import Faces
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.runtime.wording import some_of

_some = partial(some_of, most=3)


def shared_images(enrolled: Samples, tried: Samples, kind: str) -> Iterator[str]:
    """Images on both sides of the split. `kind` is what the tried ones are, in the plural."""
    paths = dict(zip(enrolled.fingerprints(), enrolled.paths, strict=True))
    pairs = [
        f"{path} = {paths[fingerprint]}"
        for path, fingerprint in zip(tried.paths, tried.fingerprints(), strict=True)
        if fingerprint in paths
    ]
    if pairs:
        yield (
            f"identical images are on both sides of the split: {len(pairs):,} of the {kind} "
            f"{'is' if len(pairs) == 1 else 'are'} also enrolled ({_some(pairs)}); "
            "remove the duplicates for a fair figure"
        )


def repeated_images(faces: Samples) -> Iterator[str]:
    """Images that cross-validation may test against their own copies."""
    firsts: dict[bytes, int] = {}
    pairs = [
        f"{faces.paths[index]} = {faces.paths[first]}"
        for index, fingerprint in enumerate(faces.fingerprints())
        if (first := firsts.setdefault(fingerprint, index)) != index
    ]
    if pairs:
        yield (
            "identical images can fall on both sides of a split, which flatters the figures: "
            f"{len(pairs):,} of the photos {'repeats' if len(pairs) == 1 else 'repeat'} another "
            f"({_some(pairs)}); remove the duplicates"
        )


def unenrolled_probes(enrolled: Collection[str], probes: Sequence[str]) -> Iterator[str]:
    """Probes that no model could get right. Both arguments are names."""
    if absent := [name for name in probes if name not in enrolled]:
        yield (
            f"{len(absent):,} of the probes can only be missed, as their names are not enrolled "
            f"({_some(absent)}); check the spelling, or give them as strangers"
        )


def enrolled_strangers(enrolled: Collection[str], strangers: Sequence[str]) -> Iterator[str]:
    """Strangers who are no strangers. Both arguments are names."""
    if known := [name for name in dict.fromkeys(strangers) if name in enrolled]:
        yield (
            f"some strangers have the name of someone enrolled ({_some(known)}), and naming them "
            "counts as an error; if they are the same people, remove them from the strangers"
        )


def untested_people(everyone: Sequence[str], tested: Collection[str]) -> Iterator[str]:
    """People whose photos all go to training. Both arguments are names."""
    tested = set(tested)
    if untested := [name for name in everyone if name not in tested]:
        yield (
            f"some people have no photo to spare, so they are enrolled and never tested "
            f"({_some(untested)}); train on fewer a person, or add photos"
        )


def tied_scores(attempts: Attempts) -> Iterator[str]:
    """A method that, like k-NN, gives most people one and the same score."""
    block = next(attempts.impostors(), np.empty(0))
    if len(block) > len(attempts.probes_in(1)) and 2 * np.sum(block == block.max()) > len(block):
        yield (
            "the method gives most people the same score, so only rank-1 says much; for the other "
            "figures, evaluate its distances"
        )


def enrolled_pairs(model: Recognizer, faces: Faces) -> Iterator[str]:
    """People and images in a list of pairs that the model was fitted to."""
    filed_as = {path.parent.name for path in faces.paths}
    if known := [name for name in model.names if name in filed_as]:
        yield (
            f"the model was fitted to people who are in the pairs ({_some(known)}), which flatters "
            "the figures; use a model of other people, or none"
        )
    if model.has_faces:
        yield from shared_images(model.faces, faces, "pairs' photos")

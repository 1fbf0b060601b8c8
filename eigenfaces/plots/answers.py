"""Write the pictures of a batch of answers: annotated copies, and explanations."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from eigenfaces import plots
from eigenfaces.matching.results import Match
from eigenfaces.model.figure_folder import is_beside
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.plots.files import name_stem


@dataclass
class AnswerPictures:
    """The folders that one run draws into. `replace` applies only to pictures of earlier runs."""

    model: Recognizer
    model_path: Path
    annotate: Path | None
    explain: Path | None
    replace: bool
    _stems: set[str] = field(default_factory=set)

    def save(self, photo: Path, matches: Sequence[Match]) -> list[Path]:
        """Write one photo's pictures. Those beside the model are as private as it is."""
        stem = name_stem(photo).casefold()
        replace = self.replace and stem not in self._stems
        self._stems.add(stem)
        written = []
        if self.annotate:
            written.append(plots.save_annotated(photo, matches, self.annotate, replace=replace))
        if self.explain:
            like = self.model_path if is_beside(self.explain, self.model_path) else None
            written += plots.save_explanations(
                self.model, photo, matches, self.explain, replace=replace, like=like
            )
        return written

"""Options that several commands share."""

import math
import os
import re
from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

import eigenfaces
from eigenfaces.errors import InputError, RecipeError
from eigenfaces.recipes import NORMALISATIONS, RECIPES, entry_point

if TYPE_CHECKING:
    from eigenfaces.io.collections import Photo
    from eigenfaces.model.recognizer import Recognizer

METRICS = ("cosine", "euclidean", "mahalanobis")
DEFAULT_MODEL = Path("models", "eigenfaces.npz")
_Decorator = Callable[[Any], Any]

# The library checks paths itself: its messages give the cure, and a batch goes on past a bad one.
PATH = click.Path(path_type=Path, readable=False)


class Size(click.ParamType):
    """WIDTHxHEIGHT on the command line, and (height, width) in the library."""

    name = "WxH"

    def convert(self, value: Any, param: Any, ctx: Any) -> tuple[int, int]:
        found = re.fullmatch(r"([1-9][0-9]{0,5})[xX×]([1-9][0-9]{0,5})", value)
        if not found:
            self.fail(f"expected a width and a height, such as 92x112, not {value!r}", param, ctx)
        return int(found[2]), int(found[1])


class Number(click.FloatRange):
    """A range that NaN does not slip through."""

    name = "number"

    def convert(self, value: Any, param: Any, ctx: Any) -> float:
        number = super().convert(value, param, ctx)
        if math.isnan(number):
            self.fail(f"{value} is not a number", param, ctx)
        return number


class RecipeName(click.ParamType):
    """One of ours, or an installed package's, which is looked for only when it is asked for."""

    name = "recipe"

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return f"[{'|'.join(RECIPES)}|NAME]"

    def convert(self, value: Any, param: Any, ctx: Any) -> str:
        try:
            return value if value in RECIPES else entry_point(value).name
        except RecipeError as error:
            self.fail(str(error), param, ctx)


class ListOf(click.ParamType):
    """Values of one type, joined by commas."""

    name = "list"

    def __init__(self, each: click.ParamType) -> None:
        self.each = each

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        number = "N" if isinstance(self.each, click.IntRange) else self.each.name.upper()
        return f"{self.each.get_metavar(param, ctx) or number},..."

    def convert(self, value: Any, param: Any, ctx: Any) -> list[Any]:
        return [self.each.convert(piece.strip(), param, ctx) for piece in value.split(",")]


def several(*names: str, type: click.ParamType, help: str) -> _Decorator:
    """An option whose values are joined by commas, or given one at a time."""
    return click.option(
        *names,
        type=ListOf(type),
        multiple=True,
        callback=lambda _, __, lists: list(chain(*lists)) or None,
        help=help,
    )


_SHARE = Number(0, 1, min_open=True, max_open=True)
_DETECTORS = click.Choice(["auto", "none", "yunet", "cascade"])
_DETECTOR_HELP = "What finds the face in a photo. none uses each picture whole."

photos = click.argument("photos", nargs=-1, required=True, type=PATH, metavar="PHOTO_OR_FOLDER...")
face = click.option(
    "--face",
    type=click.IntRange(min=1),
    metavar="N",
    help="Which face of a group photo, from 1, as `recognize` lists them.",
)
model = click.option(
    "--model",
    "model_path",
    type=PATH,
    metavar="FILE",
    default=DEFAULT_MODEL,
    show_default=True,
    help="The model file.",
)
recipe = click.option(
    "--recipe",
    type=RecipeName(),
    help="Match by this method.  [default: the model's]",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
verbose = click.option(
    "--verbose",
    is_flag=True,
    expose_value=False,
    callback=lambda context, _, given: context.meta.update(verbose=given),
    help="Give every notice, however many of a kind there are.",
)
as_csv = click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
replace = click.option(
    "--replace", is_flag=True, help="Write over a file although something would be lost."
)
threshold = click.option(
    "--threshold",
    type=Number(min=0),
    metavar="D",
    help="Use this distance in place of the model's threshold. inf names every face.",
)
far = click.option(
    "--far",
    type=_SHARE,
    metavar="R",
    help="The share of strangers who may get a name.  [default: the model's]",
)
fdr = click.option(
    "--fdr",
    type=_SHARE,
    metavar="R",
    help="The share of the answers that may be wrong. --far judges each face alone instead.  "
    "[default: 0.01]",
)
thorough = click.option(
    "--thorough",
    is_flag=True,
    help="Also look for small faces in the background, and turned ones. It is slower.",
)
detector = click.option(
    "--detector", type=_DETECTORS, default="auto", show_default=True, help=_DETECTOR_HELP
)
index = click.option(
    "--index",
    type=PATH,
    metavar="FILE",
    help="Remember the faces found in this file, and read only new and changed photos.",
)
figures = click.option(
    "--figures",
    type=PATH,
    metavar="DIR",
    help="Where the figures go.  [default: beside the model, in NAME-figures]",
)
source = click.option(
    "--faces",
    "source",
    type=PATH,
    metavar="SOURCE",
    required=True,
    help="A folder with a folder of photos per person, a CSV list of path;name, or pixel data "
    "(.npy, .npz, .mat or CSV; FILE:NAME chooses a matrix).",
)


def _together(*options: _Decorator) -> _Decorator:
    def add(command: Any) -> Any:
        for each in reversed(options):
            command = each(command)
        return command

    return add


pixel_data = _together(
    click.option(
        "--labels",
        metavar="FILE",
        help="For pixel data: a file of labels, a variable or column of SOURCE, first or last.",
    ),
    click.option(
        "--pixel-order",
        type=click.Choice(["rows", "columns"]),
        help="For pixel data: how each face was flattened.  "
        "[default: columns in a .mat, and otherwise rows]",
    ),
)


probes = _together(
    click.option(
        "--probes",
        type=PATH,
        metavar="SOURCE",
        help="Test on these other photos of the same people, in place of splitting --faces.",
    ),
    click.option("--probe-labels", metavar="FILE", help="As --labels, for the probes."),
)
seed = click.option(
    "--seed", type=click.IntRange(min=0), metavar="N", help="Draws the splits.  [default: 0]"
)


class _Setting(NamedTuple):
    """An option of training. One that is not given is None, and is left to the library."""

    names: tuple[str, ...]
    type: click.ParamType
    help: str
    default: str = ""  # in words
    metavar: str | None = None

    @property
    def help_with_default(self) -> str:
        return f"{self.help}  [default: {self.default}]" if self.default else self.help

    def option(self, help: str) -> _Decorator:
        return click.option(*self.names, type=self.type, metavar=self.metavar, help=help)


_VARIANCE = _Setting(
    ("--variance",),
    Number(0, 1, min_open=True),
    "Keep the components that hold this share of the variance. With --recipe robust, they are "
    "only drawn.",
    "0.9; fisher keeps all, and lda as many as faces less people",
)
_COMPONENTS = _Setting(
    ("--components", "n_components"),
    click.IntRange(min=1),
    "Keep this many components instead, or all that there are.",
    metavar="N",
)
_METHOD = [
    _Setting(
        ("--recipe",),
        RecipeName(),
        "The method: one of ours, or one that another package adds.",
        "classic for ready-made crops or with an option of the eigenfaces, else robust",
    ),
    _VARIANCE,
    _COMPONENTS,
    _Setting(
        ("--skip-components",),
        click.IntRange(min=0),
        "Match without the first N eigenfaces, which often hold the lighting.",
        metavar="N",
    ),
    _Setting(
        ("--discriminants",),
        click.IntRange(min=1),
        "How many directions lda or fisher keeps.",
        "one fewer than the people; for fisher, 200 at most",
        metavar="N",
    ),
    _Setting(
        ("--normalize",),
        click.Choice(NORMALISATIONS),
        "Bring each face to zero mean and unit variance, or equalise its histogram. robust "
        "matches without it.",
        "none",
    ),
    _Setting(("--metric",), click.Choice(METRICS), "How distance is measured.", "cosine"),
]
_FAR = _Setting(
    ("--far",),
    _SHARE,
    "The share of strangers who may get a name. Raise it to refuse fewer known faces.",
    "0.01",
)
_ALIGNMENT = [
    _Setting(
        ("--size", "shape"),
        Size(),
        "Of an aligned face, 4 to 1,024 a side.",
        "crops keep their commonest size, up to 256 a side; photos give 92x112",
        metavar="WxH",
    ),
    _Setting(("--detector",), _DETECTORS, _DETECTOR_HELP, "auto"),
]
_SETTINGS = [*_METHOD, _FAR, *_ALIGNMENT]

# `eigenfaces.train`, `Recognizer.refit` and `eigenfaces.compare` take these under the same names.
training = _together(*(each.option(each.help_with_default) for each in _SETTINGS))
retraining = _together(*(each.option(each.help) for each in _SETTINGS))
cutting = _together(
    _VARIANCE.option("Keep the components that hold this share of the variance.  [default: 0.9]"),
    _COMPONENTS.option(_COMPONENTS.help),
)
comparing = _together(
    *(several(*each.names, type=each.type, help=each.help_with_default) for each in _METHOD),
    *(each.option(each.help_with_default) for each in _ALIGNMENT),
)


def given(values: Mapping[str, Any]) -> dict[str, Any]:
    """The options that were given, of those that go with `training` and its like."""
    at_most_one(variance=values["variance"], components=values["n_components"])
    return {name: value for name, value in values.items() if value is not None}


def at_most_one(**values: object) -> None:
    """Refuse options that contradict each other, as wrong usage."""
    used = [
        f"--{name.replace('_', '-')}"
        for name, value in values.items()
        if value is not None and value is not False  # a threshold of 0 counts
    ]
    if len(used) > 1:
        raise click.UsageError(f"give either {' or '.join(used)}, not both")


def named_model(context: click.Context) -> Path | None:
    """The model that the user gave as `--model`, if any."""
    is_default = context.get_parameter_source("model_path") is click.core.ParameterSource.DEFAULT
    return None if is_default else context.params.get("model_path")


def model_if_any(path: Path) -> "Recognizer | None":
    """For a command that needs no model: one that is named must exist, but the default need not."""
    named = named_model(click.get_current_context())
    return eigenfaces.load(path) if named or os.path.lexists(path) else None


def photos_in(photos: Sequence[Path]) -> list["Photo"]:
    """The photos that PHOTO_OR_FOLDER... names. There must be some."""
    from eigenfaces.io.collections import find_photos

    if not (found := find_photos(photos)):
        raise InputError(f"there are no images in {photos[0]}; check the path")
    return found


def images_in(photos: Sequence[Path]) -> list[Path]:
    """The paths of `photos_in`."""
    return [photo.path for photo in photos_in(photos)]

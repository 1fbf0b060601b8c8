"""Study: `plot`, `evaluate`, `compare`, `embed` and `pca`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import eigenfaces
from eigenfaces.cli import console, options
from eigenfaces.runtime.wording import count

if TYPE_CHECKING:
    from eigenfaces.evaluation import Comparison, Evaluation, PairEvaluation

_LISTED = 10
_MOST_LISTED = 20


@click.command()
@options.model
@options.figures
@click.option(
    "--format",
    type=click.Choice(["png", "svg", "pdf"], case_sensitive=False),
    default="png",
    show_default=True,
    help="svg and pdf stay sharp at any size.",
)
@click.option(
    "--rebuild",
    metavar="NAME_OR_PHOTO",
    help="Rebuild this face from the eigenfaces.  [default: the first enrolled]",
)
@click.option(
    "--components",
    "counts",
    type=options.ListOf(click.IntRange(min=0)),
    help="Rebuild it from so many eigenfaces, as in 5,20,50.  [default: from none to all]",
)
@click.option("--eigenvalues", is_flag=True, help="Also draw the eigenvalues.")
@click.option(
    "--errors",
    type=options.PATH,
    metavar="PHOTO_OR_FOLDER",
    help="Also draw the reconstruction error, on the training faces and on these new ones. "
    "--json gives its numbers.",
)
@click.option(
    "--morph",
    nargs=2,
    metavar="FROM TO",
    help="Also draw the way from one face to another. Each is a name or a photo.",
)
@options.replace
@options.as_json
def plot(
    model_path: Path,
    figures: Path | None,
    errors: Path | None,
    replace: bool,
    as_json: bool,
    **choices: Any,
) -> None:
    """Draw a model's mean face, eigenfaces and other figures."""
    from eigenfaces.plots.redraw import draw_figures

    model = eigenfaces.load(model_path)
    if errors:
        with console.progress_bar() as progress:
            new = eigenfaces.embed(errors, model=model, progress=progress)
        if not new.paths:
            raise eigenfaces.NoFaceError(f"{errors} gave no face to rebuild; check the path")
        choices["errors"] = new.faces
    written = draw_figures(model, model_path, figures, replace=replace, **choices)
    if as_json:
        from eigenfaces.plots.charts import reconstruction_errors

        numbers = {"errors": reconstruction_errors(model, choices["errors"])} if errors else {}
        console.print_json({"figures": [str(path) for path in written]} | numbers)
    else:
        for path in written:
            console.say(str(path))


@click.command()
@options.source
@options.pixel_data
@options.probes
@click.option(
    "--strangers", type=options.PATH, metavar="DIR", help="Photos of people who are not enrolled."
)
@click.option(
    "--pairs",
    type=options.PATH,
    metavar="FILE",
    help="Verify these pairs of the photos in --faces: LFW's layout, or a CSV of path,path,same.",
)
@click.option(
    "--model",
    type=options.PATH,
    metavar="FILE",
    help="What verifies the pairs.  [default: the population's face space]",
)
@click.option(
    "--folds",
    type=click.IntRange(min=2),
    metavar="N",
    help="Of cross-validation.  [default: 5; 10 for pairs]",
)
@options.seed
@options.training
@click.option("--report", type=options.PATH, metavar="FILE.html", help="Write a page of charts.")
@click.option(
    "--scores", type=options.PATH, metavar="FILE.csv", help="Write a row for each probe or pair."
)
@click.option(
    "--confusion",
    type=options.PATH,
    metavar="FILE",
    help="Write the confusion matrix, as .csv, .png, .svg or .pdf.",
)
@options.replace
@options.as_json
def evaluate(
    source: Path,
    report: Path | None,
    scores: Path | None,
    confusion: Path | None,
    replace: bool,
    as_json: bool,
    **others: Any,
) -> None:
    """Measure accuracy on photos that the model has not seen."""
    given = options.given(others)
    _check_usage(given)
    options.at_most_one(pairs=given.get("pairs"), confusion=confusion)
    from eigenfaces.evaluation.records import CONFUSION, SCORES

    inputs = [source, *(value for value in given.values() if isinstance(value, Path | str))]
    if scores:
        SCORES.check(scores, replace=replace, inputs=inputs)
    if confusion:
        CONFUSION.check(confusion, replace=replace, inputs=inputs)
    if report:
        from eigenfaces.evaluation.report import REPORT

        REPORT.check(report, replace=replace, inputs=inputs)
    if "model" in given:
        given["model"] = eigenfaces.load(given["model"])
    result: Evaluation | PairEvaluation
    with console.progress_bar() as progress:
        if pairs := given.pop("pairs", None):
            result = eigenfaces.evaluate_pairs(pairs, source, progress=progress, **given)
        else:
            result = eigenfaces.evaluate(source, progress=progress, **given)
    if as_json:
        console.print_json(result.to_dict())
    else:
        _print_evaluation(result.to_dict())
    for name, path in (("scores", scores), ("confusion", confusion), ("report", report)):
        if path:
            getattr(result, f"save_{name}")(path, replace=replace)
            if not as_json:
                console.say(f"{name.title()}: {path}")
    console.fail_if_unreadable(result.skipped)


def _check_usage(given: dict[str, Any]) -> None:
    options.at_most_one(probes=given.get("probes"), folds=given.get("folds"))
    for name in ("probes", "strangers", "labels", "pixel_order"):
        options.at_most_one(pairs=given.get("pairs"), **{name: given.get(name)})
    for name, needed in (("model", "pairs"), ("probe_labels", "probes")):
        if name in given and needed not in given:
            raise click.UsageError(f"--{name.replace('_', '-')} goes with --{needed}")


def _print_evaluation(figures: dict[str, Any]) -> None:
    from eigenfaces.evaluation.wording import headlines, protocol

    of_pairs = "pairs" in figures
    console.say(protocol(figures))
    console.say()
    spread = "Std. error" if of_pairs else "95% interval"
    console.print_table(["", ">Rate", spread, ""], headlines(figures))
    if not of_pairs and figures["folds"]:
        console.say()
        console.say("Each fold was tried on a model trained in full on the others. The self-test")
        console.say("of `train` uses fewer photos and no near copies, so it tends to be lower.")
    if not of_pairs and not figures["strangers"]:
        console.say()
        console.say("Give --strangers to measure how often people who are not enrolled get a name.")
    if skipped := figures["skipped"]:
        cost = "any probe among them is a miss"
        if of_pairs:
            cost = f"that makes an error of {count(figures['unscored'], 'pair')}"
        console.say()
        console.say(f"{count(len(skipped), 'photo')} gave no face; {cost}:")
        for each in skipped[:_LISTED]:
            console.say(f"  {each['path']}")
        if len(skipped) > _LISTED:
            console.say(f"  and {len(skipped) - _LISTED:,} more (--json lists them)")


@click.command()
@options.source
@options.pixel_data
@options.several(
    "--per-person",
    type=click.IntRange(min=1),
    help="Train on this many photos of each person.  [default: 5; all, with --probes]",
)
@click.option(
    "--repeats", type=click.IntRange(min=1), metavar="R", help="Random splits.  [default: 10]"
)
@click.option("--first", is_flag=True, help="Instead, train on each person's first photos.")
@click.option("--leave-one-out", is_flag=True, help="Instead, test each photo against all others.")
@options.probes
@options.seed
@options.comparing
@click.option(
    "--figure",
    type=options.PATH,
    metavar="FILE",
    help="Draw accuracy against the count that varies, as .png, .svg or .pdf.",
)
@options.replace
@options.as_json
@options.as_csv
def compare(
    source: Path, figure: Path | None, replace: bool, as_json: bool, as_csv: bool, **others: Any
) -> None:
    """Try many settings on the same splits.

    Give a setting several values, as in --components 10,80, and each combination is tried.
    """
    options.at_most_one(json=as_json, csv=as_csv)
    given = options.given(others)
    for name in ("per_person", "repeats", "first", "probes"):
        options.at_most_one(leave_one_out=others["leave_one_out"], **{name: others[name]})
    options.at_most_one(first=others["first"], repeats=others["repeats"])
    if others["probes"] and others["repeats"] and not others["per_person"]:
        raise click.UsageError("with --probes there is one split, so --repeats needs --per-person")
    counts = others["n_components"] or others["discriminants"] or (others["per_person"] or [])[1:]
    if figure and not counts:
        raise click.UsageError(
            "--figure needs a list of --components, --discriminants or --per-person, such as 2,4,8"
        )

    if figure:
        from eigenfaces.plots.files import FIGURE

        FIGURE.check(figure, replace=replace)
    with console.progress_bar() as progress:
        result = eigenfaces.compare(source, progress=progress, **given)
    if as_json:
        console.print_json(result.to_dict())
    elif as_csv:
        for row in [result.table[0], *(each.values() for each in result.table)]:
            console.print_csv(row)
    else:
        _print_comparison(result)
    if figure:
        result.save_figure(figure, replace=replace)
        console.notice(f"wrote {figure}")
    console.fail_if_unreadable(result.skipped)


def _print_comparison(result: "Comparison") -> None:
    from eigenfaces.evaluation.wording import percent

    rows = [
        {
            ">Per person": each["per_person"]
            if isinstance(result.settings["per_person"], list)
            else "",
            "Recipe": each["recipe"],
            "Metric": each["metric"],
            ">Components": f"{100 * each['variance']:g}%"
            if each["variance"]
            else each["components"] or "default",
            ">Skipped": each["skip_components"],
            ">Discriminants": each["discriminants"] or "",
            "Normalize": each["normalize"].removeprefix("none"),
            ">Rank-1": percent(each["rank1"]),
            ">Deviation": "" if each["rank1_sd"] is None else percent(each["rank1_sd"]),
        }
        for each in result.results
    ]
    shown = [column for column in rows[0] if any(row[column] != "" for row in rows)]
    console.say(f"{result.protocol}. {result.alignment}")
    console.say()
    console.print_table(shown, [[str(row[column]) or "none" for column in shown] for row in rows])


@click.command()
@options.photos
@click.option(
    "--output", type=options.PATH, metavar="FILE.npz", required=True, help="The file to write."
)
@options.model
@options.detector
@options.replace
@options.as_json
def embed(
    photos: tuple[Path, ...],
    output: Path,
    model_path: Path,
    detector: str,
    replace: bool,
    as_json: bool,
) -> None:
    """Save every face's weights, for work in other tools."""
    from eigenfaces.evaluation.embedding import EMBEDDING

    EMBEDDING.check(output, replace=replace, inputs=[model_path, *photos])
    if not (model := options.model_if_any(model_path)):
        console.notice(f"there is no model at {model_path}, so the shipped face space is used")
        model = eigenfaces.empty_model()
    with console.progress_bar() as progress:
        result = eigenfaces.embed(photos, model=model, detector=detector, progress=progress)
    if not result.paths:
        raise eigenfaces.NoFaceError(
            "the photos gave no face, so nothing was written; check the paths"
        )
    result.save(output, replace=replace)
    if as_json:
        console.print_json(result.to_dict() | {"output": str(output)})
    else:
        faces, weights = count(len(result.paths), "face"), count(len(result.weights), "weight")
        console.say(f"{faces} of {weights} each, by the {model.settings.recipe} recipe: {output}")
        console.say(result.alignment)
    console.fail_if_unreadable(result.skipped)


@click.command()
@click.argument("source", type=options.PATH, metavar="FILE")
@click.option(
    "--samples",
    type=click.Choice(["rows", "columns"]),
    default="rows",
    show_default=True,
    help="Where the samples are. Tables of gene expression have them in columns.",
)
@click.option(
    "--header/--no-header",
    default=None,
    help="Say whether a table's first row names its columns, where that is in doubt.",
)
@click.option(
    "--drop",
    multiple=True,
    metavar="COLUMN",
    help="Leave out a table's column, given by its heading or its number. Repeatable.",
)
@click.option(
    "--labels",
    metavar="COLUMN_OR_FILE",
    help="Each sample's group, which colours the scores and is not analysed.",
)
@click.option("--standardize", is_flag=True, help="Bring each feature to unit variance first.")
@options.cutting
@click.option(
    "--output",
    type=options.PATH,
    metavar="FILE",
    help="Save the scores and loadings as .npz, or the scores as .csv.",
)
@click.option(
    "--figures", type=options.PATH, metavar="DIR", help="Draw the scree plot and the scores."
)
@options.replace
@options.as_json
def pca(
    source: Path,
    output: Path | None,
    figures: Path | None,
    replace: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Find the principal components of any matrix.

    FILE is a table of numbers, or a .npy, .npz or .mat file; FILE:NAME chooses a matrix.
    Variances divide by the number of samples.
    """
    from eigenfaces import matrix_pca
    from eigenfaces.io.matrices import split_choice

    settings = options.given(settings)
    if output:
        inputs = [split_choice(each)[0] for each in (source, settings.get("labels", source))]
        matrix_pca.COMPONENTS.check(output, replace=replace, inputs=inputs)
    result = matrix_pca.pca(source, **settings)
    written = result.save_figures(figures, replace=replace) if figures else []
    if output:
        result.save(output, replace=replace)
        written.append(output)
    if result.labels and not written:
        console.notice("the labels show only in what --figures and --output write")
    if as_json:
        console.print_json(result.to_dict())
        return
    shares, totals = result.explained, result.explained.cumsum()
    console.say(
        f"Kept {count(len(shares), 'component')}, with {totals[-1]:.1%} of the "
        f"{'standardised ' * settings['standardize']}variance. "
        f"Variances divide by n = {len(result.scores):,}."
    )
    rows = []
    for at, value in enumerate(result.eigenvalues[:_MOST_LISTED]):
        largest = ", ".join(f"{name:.40} ({x:+#.2g})" for name, x in result.largest_loadings(at))
        rows.append(
            [str(at + 1), f"{value:.6g}", f"{shares[at]:.2%}", f"{totals[at]:.2%}", largest]
        )
    headings = [">Component", ">Variance", ">Share", ">Cumulative", "Largest loadings, by feature"]
    console.print_table(headings, rows)
    if len(shares) > _MOST_LISTED:
        console.say(f"and {len(shares) - _MOST_LISTED:,} more, which --json and --output give")
    for path in written:
        console.say(f"Wrote {path}")

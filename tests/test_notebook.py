"""The lesson runs from a fresh kernel, says what is true, and is committed ready to read."""

import json
import os
import re
import subprocess
import sys

import nbclient
import nbformat
import pytest
from helpers import ROOT

import eigenfaces

pytestmark = pytest.mark.once

NOTEBOOK = ROOT / "notebooks" / "face_recognition_from_scratch.ipynb"
SOLUTIONS = NOTEBOOK.with_name("solutions.py")

# The notebook asserts its own mathematics. These are the things that its prose says of results
# which a change to the library could alter, in terms of the notebook's variables.
CLAIMS = {
    "the opening probe finds the right person": "model.identify(probe)[0].name == 's7'",
    "a threshold from training faces names many strangers": (
        "rates(trials['classic'], tempting)[0] > 0.1"
    ),
    "after Fisher it names most of them": "rates(trials['fisher'], tempting)[0] > 0.75",
    "in robust's space it is honest": "rates(trials['robust'], tempting)[0] < 0.06",
    "the ratio parts known faces from strangers": (
        "np.median(ratios(known)) < np.quantile(ratios(strangers), 0.05)"
    ),
    "the library names few": (
        "all(rates(runs, rules[NAMES])[0] < 0.06 for runs in trials.values())"
    ),
    "classic then turns many known people away": (
        "rates(trials['classic'], rules[NAMES])[1] < 0.75"
    ),
    "robust turns away far fewer": (
        "rates(trials['robust'], rules[NAMES])[1]"
        " > rates(trials['classic'], rules[NAMES])[1] + 0.15"
    ),
    "hints win known people back, and let in more strangers": (
        "np.greater(*(rates(trials['classic'], rules[r]) for r in (HINTS, NAMES))).all()"
    ),
    "one equal error rate is about half the other": "1.6 < eers['a photo'] / reported < 2.6",
    "the textbook's Fisherfaces do worse than eigenfaces": "textbook < score",
    "the ridge changes the Mahalanobis figure": "rank1(ridged) > rank1(plain)",
    "noise and coffee lie far from face space": "residuals[1:3].min() > of_faces.max()",
    "the cat does not": "residuals[3] < of_faces.max()",
    "a population lets in far more known faces": "let_in['population'] > let_in['household'] + 0.2",
    "a blank wall is nearer to face space than any probe": "residuals[-1] < of_faces.min()",
    "the library names only the face": (
        "[m.name for m in model.identify(columns)] == ['s7', None, None, None, None]"
    ),
    "it passes the cup and the cat, and refuses the wall": (
        "[m.status for m in model.identify(columns)[2:]] == ['unknown', 'unknown', 'not_a_face']"
    ),
    "fisher holds out longer in the shade": (
        "curves[shade, 'fisher'][2] > curves[shade, 'classic'][2] + 0.3"
    ),
    "fisher does little for shift or zoom": (
        "all(np.allclose(curves[c, 'fisher'], curves[c, 'classic'], atol=0.15)"
        " for c in (shift, zoom))"
    ),
    "robust hardly notices the shade": "np.ptp(curves[shade, 'robust']) < 0.05",
    "robust survives the shifts and zooms": (
        "min(curves[shift, 'robust'] + curves[zoom, 'robust']) > 0.85"
    ),
    "every face in the scene is found": "len(found) == 4",
    "nobody in the scene is misnamed": (
        "all(m.name in (None, name) for m, name in"
        " zip(sorted(found, key=lambda m: m.box), ['s7', None, 's22', 's10']))"
    ),
}


def read():
    return nbformat.read(NOTEBOOK, as_version=4)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def outputs(cells):
    return [output for cell in cells for output in cell.get("outputs", [])]


def execute(notebook, folder, scratch):
    """Run in a new kernel of this interpreter, whichever kernels the machine has registered."""
    spec = scratch / "kernels" / "under-test" / "kernel.json"
    spec.parent.mkdir(parents=True)
    argv = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    spec.write_text(json.dumps({"argv": argv, "display_name": "test", "language": "python"}))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JUPYTER_PATH", str(scratch), prepend=os.pathsep)
        patch.setenv("IPYTHONDIR", str(scratch / "ipython"))
        # With no weights to be had, any attempt to use YuNet shows as an error or a notice.
        patch.setenv("EIGENFACES_CACHE", str(scratch / "cache"))
        patch.delenv("EIGENFACES_YUNET", raising=False)
        patch.delenv("MPLBACKEND", raising=False)
        client = nbclient.NotebookClient(notebook, kernel_name="under-test", timeout=600)
        return client.execute(cwd=str(folder))


@pytest.fixture(scope="module")
def fresh_run(tmp_path_factory):
    """The notebook, run from its own folder, with the exercises solved and failed claims listed."""
    notebook = read()
    check = "_, NAMES, HINTS = rules\n"
    check += f"print([claim for claim, test in {CLAIMS!r}.items() if not eval(test)])"
    solve = f"%run -i {SOLUTIONS.name}"
    notebook.cells += [nbformat.v4.new_code_cell(source) for source in (check, solve)]
    return execute(notebook, NOTEBOOK.parent, tmp_path_factory.mktemp("jupyter"))


def test_a_fresh_run_gives_no_warnings_and_bears_out_the_prose(fresh_run):
    printed = "".join(output.get("text", "") for output in outputs(fresh_run.cells))
    assert not re.findall(r".*(?:Warning|Notice): .*", printed)
    assert "".join(output.text for output in fresh_run.cells[-2].outputs).strip() == "[]"


def test_every_exercise_is_solved(fresh_run):
    exercises = next(cell.source for cell in fresh_run.cells if "## Exercises" in cell.source)
    asked = re.findall(r"^(\d+)\. \*\*", exercises, re.MULTILINE)
    printed = "".join(output.get("text", "") for output in fresh_run.cells[-1].outputs)
    assert re.findall(r"^(\d+)\. ", printed, re.MULTILINE) == asked


def test_the_lesson_and_its_solutions_use_only_the_public_interface():
    code = "\n".join([*(cell.source for cell in code_cells(read())), SOLUTIONS.read_text("utf-8")])
    assert set(re.findall(r"(?:from|import) (eigenfaces\S+)", code)) == {"eigenfaces.io.orl"}
    assert set(re.findall(r"\beigenfaces\.(\w+)", code)) <= {"io", *eigenfaces.__all__}
    assert not re.findall(r"\w\._[a-z]\w*", code)


def test_the_opening_runs_from_the_repository_root(tmp_path):
    notebook = read()
    notebook.cells = code_cells(notebook)[:3]
    last = execute(notebook, ROOT, tmp_path).cells[-1]
    assert any("image/png" in output.get("data", {}) for output in last.outputs)


@pytest.mark.parametrize("folder", [ROOT, NOTEBOOK.parent], ids=["root", "notebooks"])
def test_the_set_up_finds_a_package_that_is_not_installed(folder):
    code = code_cells(read())[0].source
    code += "\nfrom importlib.util import find_spec\nprint(find_spec('eigenfaces').origin)"
    # -I and -S hide the current folder and everything that is installed.
    command = [sys.executable, "-I", "-S", "-c", code]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=60)
    assert result.returncode == 0, result.stderr
    assert (ROOT / "eigenfaces" / "__init__.py").samefile(result.stdout.strip())


def test_the_committed_copy_was_run_once_from_top_to_bottom():
    notebook = read()
    nbformat.validate(notebook)
    cells = code_cells(notebook)
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    for output in outputs(cells):
        assert output.output_type != "error"
        assert output.get("name") != "stderr", output.text


def test_each_of_the_nine_steps_has_a_picture():
    step, pictured = None, set()
    for cell in read().cells:
        if cell.cell_type == "markdown":
            for heading in re.findall(r"^## (\w+)", cell.source, re.MULTILINE):
                step = heading
        kinds = [kind for output in outputs([cell]) for kind in output.get("data", {})]
        if any(kind.startswith("image/") for kind in kinds):
            pictured.add(step)
    assert pictured >= set("123456789")


def test_the_committed_copy_is_small_and_names_no_machine():
    assert NOTEBOOK.stat().st_size < 3_000_000
    notebook = read()
    for output in outputs(notebook.cells):
        output["data"] = output.get("data", {}).get("text/plain")  # base64 can spell anything
    paths = r"site-packages|/(?:home|Users|tmp|usr|opt|var|work)/|\b[A-Z]:\\\\"
    assert not re.findall(paths, json.dumps(notebook))

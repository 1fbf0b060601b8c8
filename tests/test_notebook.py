"""The lessons run from a fresh kernel, say what is true, and are committed ready to read."""

import json
import os
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions

import nbclient
import nbformat
import pytest
from helpers import ROOT

import eigenfaces

pytestmark = pytest.mark.once

FIRST = ROOT / "notebooks" / "face_recognition_from_scratch.ipynb"
SECOND = FIRST.with_name("beyond_eigenfaces.ipynb")
LESSONS = {"first": FIRST, "second": SECOND}

# The notebooks assert their own mathematics. These are the things that their prose says of
# results, in terms of their variables.
CLAIMS = {}
CLAIMS[FIRST] = {
    "the opening probe finds the right person": "labels[nearest] == answers[example].name == 's7'",
    "the opening is the method of step 7": "np.allclose(abs(w), abs(dual_weights[:50]))",
    "the pencil's Gram matrix is right": (
        "(tiny_A.T @ tiny_A).tolist() == [[20, -8, -12], [-8, 16, -8], [-12, -8, 20]]"
    ),
    "one kernel weight parts the rings": "len(set(np.sign(curved[0] * (radii - 2)))) == 1",
    "the populations stand apart": (
        "(population[squared_distances(places, places).argsort()[:, 1]] == population).all()"
    ),
    "a few dozen weights do nearly as well as pixels": "0 < on_pixels - scores[50] < luck",
    "every component does just as well": "scores[n - 1] == on_pixels and agree[n - 1] == 1",
    "new photos keep less variance, and strangers less again": (
        "kept['strangers'][-1] < kept['new photos'][-1] < 0.8"
    ),
    "a threshold from training faces names many strangers": "rates('substitutes')[0] > 0.25",
    "the other two rules name far fewer": "max(rates('rehearsal')[0], np.mean(named)) < 0.13",
    "and turn many known people away": "max(rates('rehearsal')[1], np.mean(right)) < 0.8",
    "noise and coffee lie far from face space": "off[1:3].min() > of_faces.max()",
    "the cat does not": "off[3] < of_faces.max()",
    "a blank wall is nearer to face space than any probe": "off[4] < of_faces.min()",
}
CLAIMS[SECOND] = {
    "cosine is slightly ahead": "0 < scores[cosine][cut] - scores[euclidean][cut] < 0.04",
    "Mahalanobis gets worse": "scores[mahalanobis][150] < scores[mahalanobis][10] - 0.1",
    "a ridge helps it": "rank1(ridged) > rank1(plain)",
    "one equal error rate is about half the other": "1.6 < eers['a photo'] / reported < 2.6",
    "someone else is a better match": "sorted(gaps, key=gaps.get)[1] == 'someone else'",
    "the textbook's Fisherfaces are worse by Euclidean distance, and no better by cosine": (
        "table['Fisherfaces (lda)'][0] < table['eigenfaces'][0]"
        " and table['Fisherfaces (lda)'][1] <= table['eigenfaces'][1]"
    ),
    "the ridge alone puts them ahead by both": (
        "np.greater(table['the same, with a ridge'], table['eigenfaces']).all()"
    ),
    "a population lets in far more known faces": "let_in['population'] > let_in['household'] + 0.2",
    "the shortest bar is far shorter": "np.sort(to_classes)[1] > 2 * to_classes.min()",
    "the recipes are compared by one metric": (
        "{each.info()['metric'] for each in models.values()} == {'cosine'}"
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
    "after Fisher, training faces let in most strangers": (
        "rates(trials['fisher'], tempting)[0] > 0.75"
    ),
    "in robust's space they are honest": "rates(trials['robust'], tempting)[0] < 0.06",
    "the library names few": (
        'all(rates(runs, rules["the library\'s names"])[0] < 0.06 for runs in trials.values())'
    ),
    "classic turns many known people away, and robust far fewer": (
        'rates(trials["classic"], rules["the library\'s names"])[1] < 0.7'
        ' < 0.85 < rates(trials["robust"], rules["the library\'s names"])[1]'
    ),
    "hints win known people back, and let in more strangers": (
        "np.less(*(rates(trials['classic'], rule) for rule in list(rules.values())[1:])).all()"
    ),
    "it refuses the wall, and passes the cup": (
        "statuses == ['known', 'not_a_face', 'not_a_face', 'unknown']"
    ),
    "every face in the scene is found, and nobody is misnamed": (
        "all(m.name in (None, name)"
        " for m, name in zip(found, ['s7', None, 's12', 's10'], strict=True))"
    ),
}


@pytest.fixture(scope="module", params=LESSONS)
def path(request):
    return LESSONS[request.param]


def read(path):
    return nbformat.read(path, as_version=4)


def cells(path, kind):
    return [cell for cell in read(path).cells if cell.cell_type == kind]


def outputs(cells):
    return [output for cell in cells for output in cell.get("outputs", [])]


def answers(path):
    """The code that is folded away under each exercise."""
    folded = r"<details>.*?```python\n(.*?)```\s*</details>"
    texts = (cell.source for cell in cells(path, "markdown"))
    return [code for text in texts for code in re.findall(folded, text, re.DOTALL)]


def all_code(path):
    return "\n".join([*(cell.source for cell in cells(path, "code")), *answers(path)])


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
def fresh_run(path, tmp_path_factory):
    """The notebook, then a cell that lists its failed claims, then a cell for each answer."""
    notebook = read(path)
    check = f"print([claim for claim, test in {CLAIMS[path]!r}.items() if not eval(test)])"
    notebook.cells += [nbformat.v4.new_code_cell(code) for code in (check, *answers(path))]
    folder = path.parent if path == FIRST else ROOT  # editors start in either
    return execute(notebook, folder, tmp_path_factory.mktemp("jupyter"))


def test_a_fresh_run_gives_no_warnings_and_bears_out_the_prose(path, fresh_run):
    printed = "".join(output.get("text", "") for output in outputs(fresh_run.cells))
    assert not re.findall(r".*(?:Warning|Notice): .*", printed)
    check = fresh_run.cells[len(read(path).cells)]
    assert "".join(output.text for output in check.outputs).strip() == "[]"


def test_every_exercise_has_an_answer_that_checks_itself(path, fresh_run):
    text = "\n".join(cell.source for cell in cells(path, "markdown"))
    asked = re.findall(r"^\*\*\d+\. ", text.partition("## Exercises")[2], re.MULTILINE)
    solved = fresh_run.cells[len(read(path).cells) + 1 :]
    assert len(solved) == len(asked) > 0
    assert all("assert " in cell.source and cell.outputs for cell in solved)


def test_the_first_lesson_has_a_recogniser_before_it_uses_the_library():
    before, found, _ = all_code(FIRST).partition("\nimport eigenfaces\n")
    assert found and "def dual_pca" in before and "def rank1" in before
    assert re.findall(r"(?:from|import) eigenfaces.*", before) == [
        "from eigenfaces.io.orl import orl_folder"
    ]


def test_a_lesson_uses_only_the_public_interface(path):
    code = all_code(path)
    assert set(re.findall(r"(?:from|import) (eigenfaces\S+)", code)) == {"eigenfaces.io.orl"}
    assert set(re.findall(r"\beigenfaces\.(\w+)", code)) <= {"io", *eigenfaces.__all__}
    assert not re.findall(r"\w\._[a-z]\w*", code)


def test_make_notebook_and_conda_install_all_that_a_lesson_imports(path):
    modules = set(re.findall(r"^(?:from|import) (\w+)", all_code(path), re.MULTILINE))
    providers = packages_distributions()
    needed = {
        providers[each][0].lower() for each in modules - {"eigenfaces", *sys.stdlib_module_names}
    }
    config = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    by_pip = config["tool"]["hatch"]["metadata"]["hooks"]["custom"]["dependencies"]
    by_pip += config["project"]["optional-dependencies"]["notebook"]
    by_conda = (ROOT / "environment.yml").read_text("utf-8").replace("-base", "").split()
    for requirements in (by_pip, by_conda):
        assert needed <= {each.partition(">=")[0] for each in requirements}


@pytest.mark.parametrize("folder", [ROOT, FIRST.parent], ids=["root", "notebooks"])
def test_the_set_up_finds_a_package_that_is_not_installed(path, folder):
    code = cells(path, "code")[0].source
    code += "\nfrom importlib.util import find_spec\nprint(find_spec('eigenfaces').origin)"
    # -I and -S hide the current folder and everything that is installed.
    command = [sys.executable, "-I", "-S", "-c", code]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=60)
    assert result.returncode == 0, result.stderr
    assert (ROOT / "eigenfaces" / "__init__.py").samefile(result.stdout.strip())


def test_every_link_leads_to_a_file(path):
    text = "\n".join(cell.source for cell in cells(path, "markdown"))
    links = re.findall(r"\]\(([\w./]+\.\w+)\)", text)
    assert links and [link for link in links if not (path.parent / link).is_file()] == []


def test_the_committed_copy_was_run_once_from_top_to_bottom(path):
    nbformat.validate(read(path))
    code = cells(path, "code")
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    for output in outputs(code):
        assert output.output_type != "error"
        assert output.get("name") != "stderr", output.text


def test_each_of_the_nine_steps_has_a_picture(path):
    step, pictured = None, set()
    for cell in read(path).cells:
        if cell.cell_type == "markdown":
            for heading in re.findall(r"^## (\w+)", cell.source, re.MULTILINE):
                step = heading
        kinds = [kind for output in outputs([cell]) for kind in output.get("data", {})]
        if any(kind.startswith("image/") for kind in kinds):
            pictured.add(step)
    assert pictured >= set("123456789")


def test_the_committed_copy_names_no_machine(path):
    notebook = read(path)
    for output in outputs(notebook.cells):
        output["data"] = output.get("data", {}).get("text/plain")  # base64 can spell anything
    paths = r"site-packages|/(?:home|Users|tmp|usr|opt|var|work)/|\b[A-Z]:\\\\"
    assert not re.findall(paths, json.dumps(notebook))


def test_the_two_together_stay_under_four_megabytes():
    assert FIRST.stat().st_size + SECOND.stat().st_size < 4_000_000

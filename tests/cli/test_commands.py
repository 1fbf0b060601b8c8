"""What each command prints and does, and its exit code."""

import csv
import io
import re
import shutil

import numpy as np
import pytest
from helpers import ORL, copy_orl, orl_face, orl_path, scene
from PIL import Image

import eigenfaces

FIGURES = ["eigenfaces.png", "gallery.png", "mean-face.png", "reconstruction.png", "variance.png"]
MODEL_KEYS = {"recipe", "detector", "faces", "people", "names", "shape", "components", "variance"}
MODEL_KEYS |= {"threshold", "counts", "dimensions", "fitted", "metric", "far", "verify_threshold"}
MODEL_KEYS |= {"accuracy", "refused", "cautious", "has_faces", "doubts", "skip_components"}
MODEL_KEYS |= {"discriminants", "normalize", "rejections"}


@pytest.fixture
def drawn(monkeypatch):
    """The names and the folder of each drawing of the figures, which is slow, and so left out."""
    calls = []

    def record(model, folder, **options):
        calls.append((model.names, folder.as_posix()))
        return [folder / "mean-face.png"]

    for module in ("eigenfaces.plots", "eigenfaces.plots.figures"):
        monkeypatch.setattr(f"{module}.save_figures", record)
    return calls


@pytest.fixture
def mixed(tmp_path):
    """A known face, a stranger, a cut-off file, a blank crop and a photo of nobody."""
    folder = tmp_path / "mixed"
    folder.mkdir()
    shutil.copy(orl_path(2, 1), folder / "1.pgm")
    shutil.copy(orl_path(35, 1), folder / "2.pgm")
    (folder / "3.pgm").write_bytes(orl_path(2, 1).read_bytes()[:999])
    Image.new("L", (92, 112), 99).save(folder / "4.png")
    scene(size=(300, 200)).save(folder / "10.png")
    return "mixed", "--detector", "cascade"


def test_train_takes_pixel_data_with_its_labels(cli, dozen, tmp_path):
    np.save(tmp_path / "faces.npy", dozen.matrix)
    (tmp_path / "names.txt").write_text("\n".join(dozen.labels))
    flags = "--faces faces.npy --labels names.txt --size 92x112 --no-figures"
    done = cli("train", *flags.split())
    assert "read faces.npy as 48 faces of 92x112 in columns" in done.err
    faces = eigenfaces.load(tmp_path / "models" / "eigenfaces.npz").faces
    assert (list(faces.labels), faces.matrix.tobytes()) == (
        list(dozen.labels),
        dozen.matrix.tobytes(),
    )


def test_train_and_info_print_the_reference_json(cli):
    done = cli("train", "--faces", ORL, "--no-figures", "--json")
    (printed,) = done.lines
    assert (done.code, set(printed)) == (0, MODEL_KEYS | {"skipped", "holdout"})
    expected = {"recipe": "classic", "detector": "none", "faces": 400, "people": 40}
    expected |= {"shape": [112, 92], "components": 111, "skipped": []}
    expected |= {"names": [f"s{person}" for person in range(1, 41)]}
    assert {key: printed[key] for key in expected} == expected
    assert round(printed["variance"], 4) == 0.9008
    assert cli("info", "--json").lines == [{key: printed[key] for key in MODEL_KEYS}]


def test_train_says_what_it_chose_and_what_to_expect(cli, people, drawn):
    done = cli("train", "--faces", people)
    assert "about 1% of strangers get one" in done.out
    assert "s12 (4)" in done.out
    assert "the recipe is classic" in done.err
    assert "cautious" in done.err
    assert [folder for _, folder in drawn] == ["models/eigenfaces-figures"]


def test_train_passes_on_every_setting(cli, people, tmp_path, drawn):
    flags = "--recipe fisher --components 9 --metric euclidean --far 0.1 --size 46x56 --holdout 1"
    done = cli("train", "--faces", people, *flags.split(), "--model=m", "--figures=f", "--json")
    expected = {"recipe": "fisher", "components": 9, "metric": "euclidean", "far": 0.1}
    expected |= {"shape": [56, 46], "faces": 36}
    assert {key: done.lines[0][key] for key in expected} == expected
    assert (done.lines[0]["holdout"]["probes"], drawn[0][1]) == (12, "f")
    assert "4.pgm" not in {path.name for path in eigenfaces.load(tmp_path / "m").faces.paths}


def test_train_suggests_robust_when_classic_does_poorly(cli, tmp_path):
    for number in range(30):  # each of ten people, lit from the left, evenly, and from the right
        light = 0.55 + 0.45 * (number // 10 - 1) * np.linspace(-1, 1, 92)
        face = orl_face(number % 10 + 1, number // 10 + 1) * light
        Image.fromarray(face.astype(np.uint8)).save(tmp_path / f"p{number % 10}_{number}.png")
    assert "try --recipe robust" in cli("train", "--faces", ".", "--no-figures").err


def test_train_skips_and_lists_a_broken_photo(cli, people, tmp_path):
    (shutil.copytree(people, tmp_path / "people") / "s1" / "empty.jpg").touch()
    done = cli("train", "--faces", "people", "--no-figures", "--json")
    (skipped,) = done.lines[0]["skipped"]
    assert (done.code, done.lines[0]["faces"], set(skipped)) == (0, 48, {"path", "reason"})
    assert "empty.jpg is empty" in skipped["reason"]
    assert skipped["reason"] in done.err


def test_recognize_prints_a_line_of_json_for_each_photo_and_then_fails(cli, model, mixed):
    done = cli("recognize", *mixed, "--json", "--top", 5)
    assert done.code == 1
    assert all(set(line) == {"path", "error", "faces"} for line in done.lines)
    assert [[(face["status"], face["name"]) for face in line["faces"]] for line in done.lines] == [
        [("known", "s2")],
        [("unknown", None)],
        [],
        [("not_a_face", None)],
        [],
    ]
    assert [bool(line["error"]) for line in done.lines] == [False, False, True, False, False]
    assert done.err.startswith(f"error: {done.lines[2]['error']}\n")
    (expected,) = eigenfaces.load(model).recognize(orl_path(35, 1), top=5)
    assert done.lines[1]["faces"][0] == {
        "box": [0, 0, 92, 112],
        "status": "unknown",
        "name": None,
        "distance": pytest.approx(expected.distance),
        "threshold": pytest.approx(expected.threshold),
        "stranger_rate": pytest.approx(expected.stranger_rate),
        "probably": expected.probably,
        "decision": expected.decision,
        "is_not": [],
        "candidates": [
            {"name": each.name, "distance": pytest.approx(each.distance)}
            for each in expected.candidates
        ],
    }


@pytest.mark.parametrize("top", [1, 99])
def test_recognize_prints_rectangular_csv(cli, model, mixed, top):
    header, *rows = csv.reader(io.StringIO(cli("recognize", *mixed, "--csv", "--top", top).out))
    records = [dict(zip(header, row, strict=True)) for row in rows]
    statuses = [each["status"] for each in records]
    assert statuses == ["known", "unknown", "error", "not_a_face", "no_face"]
    assert (records[0]["name"], records[0]["candidate_1"], records[1]["name"]) == ("s2", "s2", "")
    assert header[-4:] == [f"distance_{min(top, 12)}", "error", "stranger_rate", "probably"]


def test_recognize_prints_a_table(cli, model, mixed):
    rows = [re.split(r"  +", line) for line in cli("recognize", *mixed).out.splitlines()]
    statuses = ["Answer", "s2", "unknown", "error", "not a face", "no face found"]
    assert [row[1] for row in rows] == statuses
    assert rows[0] == ["Photo", "Answer", "Why", "Nearest, by distance"]


def test_a_stranger_is_no_failure_and_no_limit_is_null(cli, model):
    assert cli("recognize", orl_path(35, 1)).code == 0
    (face,) = cli("recognize", orl_path(35, 1), "--threshold", "inf", "--json").lines[0]["faces"]
    assert (face["status"], face["threshold"]) == ("known", None)


def test_photos_with_one_file_name_get_a_picture_each(cli, model, tmp_path):
    done = cli("recognize", orl_path(1, 9), orl_path(2, 9), "--annotate=out", "--explain=out")
    assert (done.code, len({path.read_bytes() for path in (tmp_path / "out").iterdir()})) == (0, 4)


def test_a_picture_that_cannot_be_written_does_not_cost_the_answer(cli, model, tmp_path):
    (tmp_path / "out").touch()
    done = cli("recognize", orl_path(2, 1), "--annotate", "out", "--json")
    assert (done.code, done.lines[0]["faces"][0]["name"]) == (1, "s2")
    assert "a file is in the way" in done.err


def test_a_name_stays_plain_text_in_every_output(cli, model):
    names = ["007", "unknown", "=1+1", "[red]x[/]", ":smile:", '李, "雷"']
    photos = [orl_path(person, 1) for person in range(30, 36)]
    for name, photo in zip(names, photos, strict=True):
        assert name in cli("enroll", name, photo, "--no-refit").out
    assert [line["faces"][0]["name"] for line in cli("recognize", *photos, "--json").lines] == names
    table, info = cli("recognize", *photos).out, cli("info").out
    for name in names:
        assert f".pgm  {name}  " in table
        assert f"\n{name}  " in info
    records = csv.DictReader(io.StringIO(cli("recognize", *photos, "--csv").out))
    assert [each["name"] for each in records] == [name.replace("=", "'=") for name in names]


def test_a_name_cannot_send_codes_to_the_terminal(cli, model):
    outcomes = cli("enroll", "a\x1b[2Jb", orl_path(2, 5)), cli("info"), cli("remove", "a\x1b[2J")
    for done in outcomes:
        assert "a\\x1b[2Jb" in done.out + done.err
        assert "\x1b" not in done.out + done.err


@pytest.mark.parametrize(("other", "same"), [(2, True), (35, False)])
def test_verify_succeeds_whatever_the_answer(cli, model, other, same):
    photos = orl_path(2, 1), orl_path(other, 3)
    done = cli("verify", *photos, "--json")
    (answer,) = done.lines
    assert done.code == 0
    assert list(answer) == ["same", "distance", "threshold", "stranger_rate", "probably"]
    assert answer["same"] is same is (answer["distance"] < answer["threshold"])
    assert cli("verify", *photos).out.startswith("The same person") is same


@pytest.mark.parametrize(("flags", "fitted"), [([], 50), (["--no-refit"], 48)])
def test_enroll_adds_a_folder(cli, model, tmp_path, flags, fitted):
    (printed,) = cli(
        "enroll", "Ada", copy_orl(tmp_path / "a", [30], [1, 2]), *flags, "--json"
    ).lines
    assert set(printed) == MODEL_KEYS | {"added", "skipped", "looks_like", "doubt"}
    assert (printed["added"], printed["fitted"]) == (2, fitted)
    assert re.search(r"^Ada +2$", cli("info").out, re.MULTILINE)


def test_enroll_keeps_the_good_photos_and_fails_for_a_bad_one(cli, model):
    done = cli("enroll", "Ada", "missing.jpg", orl_path(30, 1))
    assert (done.code, "Ada" in eigenfaces.load(model).names) == (1, True)
    assert "missing.jpg does not exist" in done.err


def test_remove_draws_old_figures_again_without_the_person(cli, model, drawn):
    assert cli("remove", "s1", "--json").lines[0]["people"] == 11
    assert not drawn
    model.with_name("eigenfaces-figures").mkdir()
    assert cli("remove", "s2").code == 0
    assert drawn == [(tuple(f"s{n}" for n in range(3, 13)), "models/eigenfaces-figures")]


def test_plot_lists_what_it_drew(cli, model, drawn):
    (printed,) = cli("plot", "--figures", ".", "--json").lines
    assert printed == {"figures": ["mean-face.png"]}


def test_demo_recognises_a_held_out_photo_and_spares_the_users_model(cli, model, draw_only):
    draw_only()
    before = model.read_bytes()
    done = cli("demo")
    assert re.search(r"10\.pgm +s2 +fewer than 1 in", done.out)
    assert (done.code, model.read_bytes()) == (0, before)
    assert orl_path(2, 10) not in eigenfaces.load(model.with_name("demo.npz")).faces.paths
    assert set(FIGURES) < {path.name for path in model.with_name("demo-figures").iterdir()}


@pytest.mark.parametrize(
    "command",
    ["recognize a.png", "find Ada .", "remove Ada", "rename a b", "refit", "photos", "plot"],
)
def test_with_no_model_a_command_says_how_to_make_one(cli, tmp_path, command):
    done = cli(*command.split())
    assert (done.code, done.out, list(tmp_path.iterdir())) == (1, "", [])
    assert re.fullmatch(r"error: there is no model at .*eigenfaces train --faces.*\n", done.err)


@pytest.mark.parametrize(
    "command", [["train", "--faces", ORL], ["remove", "s1"], ["enroll", "Ada", ORL], ["demo"]]
)
def test_a_model_path_that_holds_a_photo_is_left_alone(cli, tmp_path, command):
    photo = shutil.copy(orl_path(1, 1), tmp_path / "photo.pgm")
    done = cli(*command, "--model", photo)
    assert (done.code, photo.read_bytes()) == (1, orl_path(1, 1).read_bytes())
    assert "not an eigenfaces model" in done.err


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train --faces nowhere", "nowhere does not exist"),
        ("recognize models", "no images in models"),
        ("remove nobody", "nobody called nobody is enrolled"),
        ("verify a.png b.png", "a.png does not exist"),
        ("info --model models", "cannot read the model"),
    ],
)
def test_a_failure_exits_with_one_and_its_cause(cli, model, command, message):
    done = cli(*command.split())
    assert (done.code, done.out) == (1, "")
    assert re.match(f"error: .*{message}", done.err.splitlines()[-1])


@pytest.mark.parametrize(
    "command",
    [
        "recognise a.png",
        "train",
        "train --faces x --variance 0.9 --components 5",
        "train --faces x --variance 90",
        "train --faces x --far nan",
        "train --faces x --size 92",
        "train --faces x --figures f --no-figures",
        "recognize",
        "recognize a.png --json --csv",
        "recognize a.png --top 0",
        "recognize a.png --threshold -1",
        "verify a.png",
        "enroll Ada",
    ],
)
def test_wrong_usage_exits_with_two(cli, command):
    done = cli(*command.split())
    assert (done.code, done.out) == (2, "")
    assert "Usage:" in done.err

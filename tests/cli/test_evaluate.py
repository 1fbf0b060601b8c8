"""`evaluate`, `compare` and `embed`, as a user runs them."""

import csv
import shutil

import numpy as np
import pytest
from helpers import ORL, copy_orl, orl_path, scene

import eigenfaces
from eigenfaces import evaluation


def rows_of(text):
    return list(csv.DictReader(text.splitlines()))


def test_evaluate_recognize_and_holdout_agree_on_faces_in_scenes(cli, tmp_path):
    """A model of crops frames such faces by a search, and holds them to a stricter threshold."""
    people = range(1, 13)
    for folder in ("crops", "both"):
        copy_orl(tmp_path / folder, people, range(1, 6))
    for person in people:
        (tmp_path / "scenes" / f"s{person}").mkdir(parents=True)
        picture = scene((person, 6, 1.5, 60, 30), size=(320, 240))
        for folder in ("scenes", "both"):
            picture.save(tmp_path / folder / f"s{person}" / "6.png")

    trained = cli("train", "--faces", "both", "--holdout", 1, "--no-figures", "--json")
    evaluated = cli("evaluate", "--faces", "crops", "--probes", "scenes", "--json")
    matches = [photo["faces"][0] for photo in cli("recognize", "scenes", "--json").lines]
    named = sum(match["name"] == f"s{person}" for person, match in enumerate(matches, 1))
    nearest = sum(m["candidates"][0]["name"] == f"s{person}" for person, m in enumerate(matches, 1))
    assert nearest >= 10
    assert 0 < named < nearest  # so that each figure shows something of its own
    for figures in (trained.lines[0]["holdout"], evaluated.lines[0]):
        assert (figures["rank1"], figures["named_right"]) == (nearest / 12, named / 12)


def test_a_matrix_serves_as_faces_probes_and_strangers(cli, pick, tmp_path):
    parts = pick(range(1, 13), [1, 2, 3]), pick(range(1, 13), [4, 5]), pick([20, 21], [1, 2])
    np.savez(tmp_path / "faces.npz", X=parts[0].matrix.T, y=parts[0].labels)
    np.save(tmp_path / "probes.npy", parts[1].matrix)
    (tmp_path / "names.txt").write_text("\n".join(parts[1].labels))
    np.save(tmp_path / "others.npy", parts[2].images)
    done = cli(
        *("evaluate", "--faces", "faces.npz", "--size", "92x112", "--strangers", "others.npy"),
        *("--probes", "probes.npy", "--probe-labels", "names.txt", "--json"),
    )
    expected = evaluation.evaluate(parts[0], probes=parts[1], strangers=parts[2])
    for key in ("probes", "strangers", "rank1", "named_right", "eer", "strangers_named"):
        assert done.lines[0][key] == getattr(expected, key)


def test_a_report_is_written_though_an_unreadable_file_then_fails_the_command(cli, tmp_path):
    copy_orl(tmp_path / "faces", [1], [1, 2, 3])
    (tmp_path / "faces" / "s1" / "empty.png").touch()
    done = cli("evaluate", "--faces", "faces", "--folds", 3, "--report", "r.html")
    assert (done.code, "error: 1 file could not be read" in done.err) == (1, True)
    for shown in (done.out, (tmp_path / "r.html").read_text("utf-8")):
        assert "4 probes, by 3-fold cross-validation" in shown
        assert "empty.png" in shown


def test_a_report_is_never_written_over_an_input(cli, people, tmp_path):
    (tmp_path / "list.html").write_text(f"{orl_path(1, 4)};s1\n")
    done = cli("evaluate", "--faces", people, "--probes", "list.html", "--report", "list.html")
    assert (done.code, done.out, "is one of the inputs" in done.err) == (1, "", True)
    assert (tmp_path / "list.html").read_text().endswith(";s1\n")


def test_probes_with_no_labels_are_pointed_to_their_own_option(cli, dozen, tmp_path):
    np.savez(tmp_path / "faces.npz", X=dozen.images, y=dozen.labels)
    np.save(tmp_path / "probes.npy", dozen.images)
    done = cli("evaluate", "--faces", "faces.npz", "--probes", "probes.npy")
    assert (done.code, "`--probe-labels FILE`" in done.err) == (1, True)


def test_scores_have_a_row_for_each_probe_and_replace_only_scores(cli, people, tmp_path):
    copy_orl(tmp_path / "later", {"s1": 1, "=cmd()": 2}, [5])
    (tmp_path / "later" / "s1" / "cut.pgm").touch()
    command = "evaluate", "--faces", people, "--probes", "later", "--scores"
    assert [cli(*command, "s.csv").code for _ in range(2)] == [1, 1]
    rows = rows_of((tmp_path / "s.csv").read_text())
    assert [(row["name"], row["nearest"], row["rank"]) for row in rows] == [
        ("'=cmd()", "s2", ""),
        ("s1", "s1", "1"),
        ("s1", "", ""),
    ]
    (tmp_path / "list.csv").write_text("path,name\n")
    refused = cli(*command, "list.csv")
    assert (refused.out, (tmp_path / "list.csv").read_text()) == ("", "path,name\n")


def test_pairs_are_scored_and_a_missing_photo_is_listed(cli, model, tmp_path):
    lines = [
        f"s{n}/1.pgm,s{n + apart}/2.pgm,{1 - apart}" for n in range(20, 30) for apart in (0, 1)
    ]
    (tmp_path / "pairs.csv").write_text("\n".join([*lines, "s1/1.pgm,s1/99.pgm,1"]))
    command = "evaluate", "--pairs", "pairs.csv", "--faces", ORL, "--model", model
    done = cli(*command, "--json", "--scores", "s.csv")
    expected = evaluation.evaluate_pairs("pairs.csv", ORL, model=eigenfaces.load(model))
    assert (done.code, done.lines) == (1, [expected.to_dict()])
    right = [int(row["right_at_threshold"]) for row in rows_of((tmp_path / "s.csv").read_text())]
    assert (len(right), np.mean(right)) == (21, expected.accuracy_at_threshold)
    assert f"an error of 1 pair:\n  {ORL / 's1' / '99.pgm'}" in cli(*command).out


def test_compare_prints_the_same_figures_in_every_form(cli, people, tmp_path):
    command = "compare", "--faces", people, "--per-person", 1, "--repeats", 3, "--components", "8,3"
    command += "--recipe", "fisher", "--recipe", "classic"
    expected = evaluation.compare(
        people, per_person=1, repeats=3, recipe=["fisher", "classic"], n_components=[8, 3]
    )
    assert cli(*command, "--json").lines == [expected.to_dict()]
    rows, table = rows_of(cli(*command, "--csv").out), cli(*command, "--figure", "f.svg").out
    for result, row, line in zip(expected.results, rows, table.splitlines()[3:], strict=True):
        assert (float(row["rank1"]), row["seed"]) == (result["rank1"], "0")
        assert line.split()[-2:] == [f"{result['rank1']:.1%}", f"{result['rank1_sd']:.1%}"]
    assert (tmp_path / "f.svg").exists()


@pytest.mark.parametrize(
    "words",
    [
        "compare --components 10,,20",
        "compare --recipe classic,deep",
        "compare --leave-one-out --repeats 3",
        "compare --leave-one-out --probes later",
        "compare --first --repeats 3",
        "compare --probes later --repeats 3",
        "compare --figure f.png",
        "evaluate --pairs p.txt --confusion m.png",
        "evaluate --pairs p.txt --probes later",
        "evaluate --model m.npz",
    ],
)
def test_wrong_usage_is_refused_before_any_work(cli, words):
    assert cli(*words.split(), "--faces", "nowhere").code == 2


def test_compare_takes_a_papers_protocol(cli, tmp_path):
    copy_orl(tmp_path / "enrol", range(1, 9), [1, 2, 3])
    copy_orl(tmp_path / "later", range(1, 9), [4, 5])
    command = "compare", "--faces", "enrol", "--probes", "later", "--first", "--per-person", "1,3"
    command += "--recipe", "lda", "--normalize", "none,equalize", "--discriminants", 2
    done, options = cli(*command, "--json"), {"recipe": "lda", "discriminants": 2}
    assert (done.code, "lda with 1 photo a person is left out" in done.err) == (0, True)
    assert [(each["per_person"], each["rank1"]) for each in done.lines[0]["results"]] == [
        (3, evaluation.evaluate("enrol", probes="later", normalize=how, **options).rank1)
        for how in ("none", "equalize")
    ]


@pytest.mark.parametrize("command", ["evaluate --folds 2", "compare --per-person 1"])
def test_a_result_says_whether_faces_were_aligned_or_used_whole(cli, tmp_path, command):
    for person, photo in np.ndindex(2, 2):
        (tmp_path / "in" / f"s{person}").mkdir(parents=True, exist_ok=True)
        picture = scene((person + 1, photo + 1, 1.5, 60, 30), size=(320, 240))
        picture.save(tmp_path / "in" / f"s{person}" / f"{photo}.png")
    words = *command.split(), "--faces", "in", "--recipe", "classic", "--detector"
    assert "faces were detected and aligned" in cli(*words, "cascade").out
    assert "pictures were used whole" in cli(*words, "none").out


def test_the_confusion_matrix_is_written_as_numbers_or_drawn(cli, tmp_path):
    copy_orl(tmp_path / "enrol", {"=a": 1, "b": 2}, [1, 2])
    copy_orl(tmp_path / "later", {"=a": 2, "b": 2}, [3, 4])
    command = "evaluate", "--faces", "enrol", "--probes", "later", "--json", "--confusion"
    for name in ("m.csv", "m.csv", "m.svg", "m.svg"):
        assert cli(*command, name).lines[0]["confusion"] == {"=a": {"b": 2}, "b": {"b": 2}}
    assert (tmp_path / "m.csv").read_text() == "who it was / nearest,'=a,b\n'=a,0,2\nb,0,2\n"
    (tmp_path / "mine.csv").write_text("a,b\n")
    assert "left alone" in cli(*command, "mine.csv").err


def test_embed_saves_the_faces_that_recognize_finds_and_their_weights(cli, model, tmp_path):
    scene((1, 6, 1.5, 20, 30), (2, 6, 1.2, 250, 40), size=(400, 240)).save(tmp_path / "two.png")
    (tmp_path / "cut.png").touch()
    photos = ["two.png", "cut.png", str(orl_path(3, 7))]
    assert [cli("embed", *photos, "--output", "e.npz").code for _ in range(2)] == [1, 1]
    loaded = eigenfaces.load(model)
    matches = loaded.recognize(photos[0]) + loaded.recognize(photos[2])
    with np.load(tmp_path / "e.npz") as saved:
        assert saved["paths"].tolist() == [photos[0], photos[0], photos[2]]
        assert saved["boxes"].tolist() == [list(match.box) for match in matches]
        assert np.array_equal(saved["faces"], [match.face for match in matches])
        expected = loaded.space.project(saved["faces"].reshape(3, -1).T)
        assert saved["weights"] == pytest.approx(expected, abs=0.1)


def test_embed_needs_no_model_and_never_writes_over_one(cli, trained, tmp_path):
    photos = orl_path(1, 1), orl_path(1, 2)
    assert cli("embed", *photos, "--output", "e.npz", "--json").lines[0]["faces"] == 2
    with np.load(tmp_path / "e.npz") as saved:
        assert np.array_equal(saved["weights"], eigenfaces.empty_model().weigh(saved["faces"]))
    copy = shutil.copy(trained, tmp_path / "m.npz")
    assert "left alone" in cli("embed", *photos, "--output", copy).err
    assert copy.read_bytes() == trained.read_bytes()

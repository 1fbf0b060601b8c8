"""Watching real video files, made from ORL faces, and a stand-in camera."""

import csv
import io
import json
import os
import signal
import warnings

import numpy as np
import pytest
from click.testing import CliRunner
from helpers import orl_face, run_cli, scene
from threadpoolctl import threadpool_info, threadpool_limits
from video.films import NAMES, OTHER_STRANGER, SIZE, STRANGER, cut, film, shot, shown, spans

import eigenfaces
from eigenfaces import ImageError, InputError
from eigenfaces.cli.recognise import watch as watch_command
from eigenfaces.errors import collecting_notices
from eigenfaces.video import watch
from eigenfaces.video.footage import Frame
from eigenfaces.video.tracking import Tracker


def printed(video, model_path, *options):
    done = CliRunner().invoke(watch_command, [str(video), f"--model={model_path}", *options])
    assert done.exit_code == 0
    return done.stdout


def test_cuts_at_one_place_are_separate_appearances(model, each_detector, tmp_path):
    people = 1, 2, STRANGER, OTHER_STRANGER, 1
    video = film(tmp_path / "v.mp4", [f for who in people for f in shot(4, who, step=0)])
    viewing = watch(model, video, detector=each_detector)
    names = [NAMES.get(who) for who in people]
    assert spans(viewing) == [(name, 4 * n, 4 * n + 3) for n, name in enumerate(names)]
    assert [(a.start, a.end) for a in viewing.appearances[:2]] == [(0, 0.4), (0.4, 0.8)]
    assert (viewing.frames, viewing.seconds, viewing.ending) == (20, 2, "finished")


def test_two_faces_are_followed_at_once(model, each_detector, tmp_path):
    video = film(tmp_path / "v.mkv", shot(3, 3) + shot(6, 3, STRANGER, x=26))
    assert spans(watch(model, video, detector=each_detector)) == [("Eve", 0, 8), (None, 3, 8)]


def test_a_dropout_is_bridged_and_an_absence_is_not(model, tmp_path):
    video = film(tmp_path / "v.avi", shot(3, 1) + shot(2) + shot(3, 1) + shot(8) + shot(3, 1))
    assert spans(watch(model, video)) == [("Ada", 0, 7), ("Ada", 16, 18)]


def test_after_a_gap_a_face_is_told_by_who_it_is_and_not_by_its_pixels(model, tmp_path):
    def after_a_gap(first, second):
        return spans(watch(model, film(tmp_path / "v.avi", shot(6, first) + shot(2) + second * 6)))

    tilted = shot(1, STRANGER)[0].rotate(25, center=(75, 95), fillcolor=70)
    assert after_a_gap(STRANGER, [tilted]) == [(None, 0, 13)]
    assert after_a_gap(1, shot(1, STRANGER)) == [("Ada", 0, 5), (None, 8, 13)]


def test_one_wrong_frame_changes_no_name_and_one_flash_is_nobody(model, tmp_path):
    frames = shot(8, 1, step=0) + shot(1, 2, STRANGER) + shot(8, 1, step=0)
    assert spans(watch(model, film(tmp_path / "v.avi", frames, fps=25))) == [("Ada", 0, 16)]


def test_a_steady_face_is_identified_on_only_some_frames(model, tmp_path, monkeypatch):
    calls, match = [], eigenfaces.Recognizer.match

    def counting(self, faces, **options):
        calls.extend(faces)
        return match(self, faces, **options)

    monkeypatch.setattr(eigenfaces.Recognizer, "match", counting)
    viewing = watch(model, film(tmp_path / "v.avi", shot(25, 1), fps=25))
    assert spans(viewing) == [("Ada", 0, 24)]
    assert 3 <= len(calls) <= 6


def test_frames_of_the_size_of_the_crops_are_used_whole(model, tmp_path):
    video = film(tmp_path / "v.avi", [orl_face(3, photo) for photo in range(1, 6)])
    boxes = []
    viewing = watch(model, video, on_frame=lambda _, faces: boxes.extend(f.box for f in faces))
    assert (spans(viewing), boxes) == ([("Eve", 0, 4)], [(0, 0, 92, 112)] * 5)


def test_boxes_are_in_the_pixels_of_a_large_frame(model, tmp_path):
    video = film(tmp_path / "v.avi", [scene((1, 1, 4, 2400, 100), size=(3200, 640))])
    seen = []
    watch(model, video, on_frame=lambda _, faces: seen.extend(faces))
    ((x, y, width, height),) = [face.box for face in seen if face.name == "Ada"]
    assert 2400 + 120 < x + width / 2 < 2400 + 250
    assert 100 + 170 < y + height / 2 < 100 + 330


def test_small_faces_are_ignored_by_their_width_in_the_original(model, tmp_path):
    frame = scene((1, 1, 4, 2400, 100), (3, 1, 2, 100, 100), size=(3200, 640))
    video, seen = film(tmp_path / "v.avi", [frame]), []
    watch(model, video, on_frame=lambda _, faces: seen.extend(faces))
    widths = {face.name: face.box[2] for face in seen}
    assert len(watch(model, video, min_face=widths["Eve"] - 2).appearances) == 2
    assert spans(watch(model, video, min_face=widths["Eve"] + 2)) == [("Ada", 0, 0)]


def test_a_face_that_stays_is_one_appearance_and_its_votes_do_not_pile_up(model):
    tracker = Tracker(model, None, None, "none", 0)
    ada, eve = (np.dstack([orl_face(who, 1)] * 3) for who in (1, 3))
    for number in range(5000):
        tracker.update(Frame(ada if number < 4000 else eve, number / 100, (number + 1) / 100))
    assert [(a.name, a.first_frame, a.end) for a in tracker.appearances()] == [
        ("Ada", 0, 40),
        ("Eve", 4000, 50),
    ]
    assert len(tracker.tracks[0].votes) <= 3000


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_turned_camera_gets_a_hint_that_works(model, saved, tmp_path, degrees):
    frames = [each.rotate(degrees, expand=True) for each in shot(6) + shot(3, 1)]
    video = film(tmp_path / "v.avi", frames, fps=5)
    with collecting_notices() as notices:
        watch(model, video)
        (hint,) = [each.command for each in notices]
        assert "Ada" in printed(video, saved, *hint.split(), f"--output={tmp_path / 'out.avi'}")
    assert (hint, len(notices)) == (f"--rotate {degrees}", 1)
    assert shown(tmp_path / "out.avi")[0][1].shape[1::-1] == SIZE


@pytest.mark.parametrize("option", [{"rotate": 45}, {"cooldown": -1}, {"cooldown": float("nan")}])
def test_an_option_that_means_nothing_is_refused(model, clip, option):
    with pytest.raises(InputError, match=f"{next(iter(option))} must be"):
        watch(model, clip, **option)


def test_a_threshold_replaces_the_models(model, clip):
    assert {each.status for each in watch(model, clip, threshold=0).appearances} == {"unknown"}
    with pytest.raises(InputError, match="threshold"):
        watch(model, clip, threshold=-1)


@pytest.mark.parametrize("far", [None, 1e-4, 0.2])
def test_watch_and_recognize_agree(model, each_detector, tmp_path, far):
    stills = [shot(1, who, photo=7)[0] for who in (1, 2, 3, 5, STRANGER, OTHER_STRANGER)]
    for number, still in enumerate(stills):
        still.save(path := tmp_path / f"{number}.png")  # to FFmpeg, a video of one exact frame
        (match,) = model.recognize(path, far=far, detector=each_detector)
        seen = []
        viewing = watch(
            model, path, far=far, detector=each_detector, on_frame=lambda _, f, s=seen: s.extend(f)
        )
        for each in (*viewing.appearances, *seen):
            assert (each.status, each.name, each.probably) == (
                match.status,
                match.name,
                match.probably,
            )
        (appearance,), (sighting,) = viewing.appearances, seen
        assert (appearance.distance, appearance.stranger_rate) == (
            match.distance,
            match.stranger_rate,
        )
        assert sighting.box == match.box


def test_a_probable_face_gets_no_name_until_the_rate_allows_it(model, saved, tmp_path):
    video = film(tmp_path / "v.avi", shot(4, 1, photo=7, step=0))
    (loose,) = watch(model, video, far=0.1).appearances
    strict = f"--far={loose.stranger_rate / 2}"
    (row,) = csv.DictReader(io.StringIO(printed(video, saved, strict, "--csv")))
    assert (loose.status, loose.name, loose.probably) == ("known", "Ada", None)
    assert (row["status"], row["name"], row["probably"]) == ("unknown", "", "Ada")
    assert printed(video, saved, strict).splitlines()[1].split()[2:4] == ["probably", "Ada"]


def test_a_model_of_nobody_sees_only_strangers(clip, tmp_path):
    eigenfaces.empty_model().save(empty := tmp_path / "empty.npz")
    appearances = json.loads(printed(clip, empty, "--json"))["appearances"]
    assert [(a["status"], a["distance"], a["probably"]) for a in appearances] == [
        ("unknown", None, None)
    ] * 2
    assert "inf" not in printed(clip, empty, "--csv") + printed(clip, empty)


@pytest.mark.parametrize(("options", "total"), [({}, 12), ({"live": "1"}, 0)], ids=["file", "live"])
def test_progress_has_a_total_only_if_the_length_is_known(model, tmp_path, options, total):
    video, steps = film(tmp_path / "v.webm", shot(12), **options), []
    watch(model, video, detector="none", progress=lambda _, *step: steps.append(step))
    assert steps == [(done, total) for done in range(1, 13)]


def test_watching_leaves_the_process_as_it_was(model, clip, tmp_path):
    def settings():
        return dict(os.environ), list(warnings.filters), threadpool_info()

    watch(model, clip)  # loads the libraries, which may add filters and thread pools of their own
    with threadpool_limits(2):
        before = settings()
        watch(model, clip, output=tmp_path / "out.mp4")
        assert settings() == before


def test_what_is_no_source_is_refused(model, clip, camera):
    for source in (clip.with_name("missing.avi"), clip.parent, f"file:{clip}"):
        with pytest.raises(ImageError, match="there is no video file"):
            watch(model, source)
    for source in (-1, 100, True, 0.5, None):
        with pytest.raises(InputError, match="must be a whole number from 0 to 99"):
            watch(model, source)


def test_a_cut_off_file_keeps_its_results_and_makes_no_noise(saved, tmp_path):
    video = cut(film(tmp_path / "v.avi", shot(20, 1)), 0.6)
    done = run_cli("watch", video, "--model", saved, "--json", "--output", tmp_path / "out.mp4")
    result = json.loads(done.stdout)
    assert (done.returncode, result["ending"]) == (1, "failed")
    assert result["appearances"][0]["name"] == "Ada"
    assert len(shown(tmp_path / "out.mp4")) == result["frames"]
    assert "ends too soon" in done.stderr
    assert all(line.startswith(("note: ", "error: ")) for line in done.stderr.splitlines())


def test_an_unplayable_file_gets_one_line(saved, tmp_path):
    video = cut(film(tmp_path / "v.mp4", shot(5, 1)), 0.5)
    done = run_cli("watch", video, "--model", saved)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, "", 1)


def test_the_command_prints_a_table_or_csv(saved, clip, tmp_path):
    assert printed(clip, saved).splitlines()[2].split()[:4] == [
        "0:00.60",
        "0:01.20",
        "known",
        "=Zoë",
    ]
    rows = list(csv.DictReader(io.StringIO(printed(clip, saved, "--csv"))))
    assert [(row["name"], row["start"]) for row in rows] == [("Ada", "0.0"), ("'=Zoë", "0.6")]
    assert printed(film(tmp_path / "empty.avi", shot(3)), saved) == "Nobody appears in 3 frames\n"


def test_ctrl_c_keeps_the_results_and_the_output(saved, clip, tmp_path, monkeypatch):
    def interrupted(self, frame, update=Tracker.update):
        if self.frames == 5:
            signal.raise_signal(signal.SIGINT)
        return update(self, frame)

    monkeypatch.setattr(Tracker, "update", interrupted)
    options = [str(clip), f"--model={saved}", "--json", f"--output={tmp_path / 'out.avi'}"]
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)  # CI may ignore it
    done = CliRunner().invoke(watch_command, options)
    signal.signal(signal.SIGINT, previous)
    result = json.loads(done.stdout)
    assert (done.exit_code, result["ending"]) == (130, "interrupted")
    assert [each["name"] for each in result["appearances"]] == ["Ada"]
    assert result["frames"] == len(shown(tmp_path / "out.avi")) == 5


def test_a_camera_that_will_not_open_is_reported(model, camera):
    with pytest.raises(ImageError, match="camera 3 cannot be opened"):
        watch(model, 3)


def test_an_unplugged_camera_keeps_its_results_in_real_time(model, camera, tmp_path):
    camera += [*shot(2, 1), None, *shot(3, 1)]
    times = []
    viewing = watch(model, 0, output=tmp_path / "out.mp4", on_frame=lambda t, _: times.append(t))
    assert (spans(viewing), viewing.ending) == ([("Ada", 0, 4)], "failed")
    assert "camera 0 sends no more" in viewing.error
    assert viewing.seconds > 0.4
    assert [time for time, _ in shown(tmp_path / "out.mp4")] == pytest.approx(times, abs=1e-4)
    assert camera == ["released"]


def test_a_camera_announces_arrivals_and_finishes_with_ctrl_c(saved, camera):
    camera += [*shot(3, 1), KeyboardInterrupt]
    done = CliRunner().invoke(watch_command, ["0", f"--model={saved}", "--json"])
    assert (done.exit_code, json.loads(done.stdout)["appearances"][0]["name"]) == (0, "Ada")
    assert "note: 0:00.00 Ada" in done.stderr

"""The annotated copy: its boxes, times and sound, and the files that it must not harm."""

import os
import subprocess
import sys
from contextlib import closing
from fractions import Fraction

import av
import numpy as np
import pytest
from video.films import STRANGER, film, heard, noise, shot, shown, turned

from eigenfaces import InputError
from eigenfaces.video import watch
from eigenfaces.video.file import VideoFile
from eigenfaces.video.writer import annotated_video

UNEVEN = [0, 0.04, 0.08, 0.48, 0.88, 0.92, 2.0, 2.04]


def copy(source, output):
    with closing(VideoFile(source)) as file, annotated_video(output, file) as video:
        for frame in file.frames():
            video.write(frame, [])
    return output


@pytest.mark.parametrize("extension", ["mp4", "MOV", "mkv", "avi"])
def test_the_output_has_every_frame_with_known_faces_in_blue(model, tmp_path, extension):
    video = film(tmp_path / "v.avi", shot(1) + shot(3, 1) + shot(3, STRANGER))
    output = tmp_path / "Zoë 李" / f"out.{extension}"
    watch(model, video, output=output)
    warmth = [pixels[..., 0] - pixels[..., 2].astype(int) for _, pixels in shown(output)]
    assert [(each < -60).sum() > 200 for each in warmth] == [False] + [True] * 3 + [False] * 3
    assert [(each > 60).sum() > 50 for each in warmth] == [False] * 4 + [True] * 3
    assert list(output.parent.iterdir()) == [output]


@pytest.mark.parametrize("name", ["out.mp4", "out.mkv", "out.avi"])
def test_uneven_times_are_kept(tmp_path, name):
    output = copy(film(tmp_path / "v.mkv", noise(8), 25, times=UNEVEN), tmp_path / name)
    assert [time for time, _ in shown(output)] == pytest.approx(UNEVEN, abs=0.002)
    with av.open(output) as file:
        assert file.duration / 1e6 == pytest.approx(2.08, abs=0.002)


@pytest.mark.parametrize("name", ["out.mp4", "out.avi"])
def test_an_odd_frame_rate_is_kept(tmp_path, name):
    output = copy(film(tmp_path / "v.mp4", noise(60), Fraction(119913, 1000)), tmp_path / name)
    assert [time for time, _ in shown(output)] == pytest.approx(np.arange(60) / 119.913, abs=1e-4)


@pytest.mark.parametrize("name", ["out.mp4", "out.mkv", "out.avi"])
def test_the_sound_keeps_its_pitch_its_place_and_its_pauses(tmp_path, name):
    video = film(tmp_path / "v.webm", noise(20), tone=[(0.5, 1), (2, 3)])
    sound = heard(copy(video, tmp_path / name))
    loud = [
        np.abs(sound[round(48_000 * time) :][:480]).max() > 0.5 for time in np.arange(6) / 2 + 0.25
    ]
    assert loud == [False, True, False, False, True, True]
    assert len(sound) / 48_000 == pytest.approx(3, abs=0.1)
    assert np.abs(np.fft.rfft(sound[-48_000:])).argmax() == 440


def test_a_turned_video_is_written_upright_and_in_its_colours(tmp_path):
    picture = np.zeros((48, 64, 3), np.uint8)
    picture[:, :32] = 200, 50, 50
    video = turned(film(tmp_path / "v.mp4", [picture] * 2), 0, 1, -1, 0)
    _, pixels = shown(copy(video, tmp_path / "out.mp4"))[0]
    assert pixels.shape == (64, 48, 3)
    assert pixels[[8, 56], 24].ravel() == pytest.approx([200, 50, 50, 0, 0, 0], abs=8)


def test_odd_sides_become_even(tmp_path):
    video = film(tmp_path / "v.avi", noise(2)[:, :47, :63])
    assert shown(copy(video, tmp_path / "out.mp4"))[1][1].shape == (46, 62, 3)


def test_an_mp4_plays_in_a_browser_with_its_length_and_sound(browser, tmp_path):
    video = film(tmp_path / "v.webm", noise(8), 25, times=UNEVEN, tone=[(0, 2)], live="1")
    output = copy(video, tmp_path / "out.mp4")
    (tmp_path / "page.html").write_text('<video src="out.mp4" muted></video>')
    play = """async video => {
        video.playbackRate = 4;
        await video.play();
        await new Promise((done, fail) => { video.onended = done; video.onerror = fail; });
        return [video.duration, video.videoWidth, video.webkitAudioDecodedByteCount > 0];
    }"""
    with browser.new_page() as page:
        page.goto((tmp_path / "page.html").as_uri())
        assert page.locator("video").evaluate(play) == [pytest.approx(2.08, abs=0.03), 64, True]
    assert output.read_bytes().index(b"moov") < output.read_bytes().index(b"mdat")


@pytest.mark.parametrize("name", ["out.mp4", "out.mov", "out.mkv", "out.avi"])
def test_only_an_earlier_copy_is_replaced_unasked(model, tmp_path, name):
    video, output = film(tmp_path / "v.avi", noise(2)), film(tmp_path / name, noise(5))
    theirs = output.read_bytes()
    with pytest.raises(InputError, match="left alone") as refusal:
        watch(model, video, output=output, detector="none")
    assert (output.read_bytes(), refusal.value.command) == (theirs, "--replace")
    watch(model, video, output=output, detector="none", replace=True)
    assert len(shown(output)) == 2
    watch(model, film(video, noise(3)), output=output, detector="none")
    assert len(shown(output)) == 3


def test_the_output_never_overwrites_the_input(model, clip, tmp_path):
    before = clip.read_bytes()
    os.link(clip, tmp_path / "link.avi")
    for output in (clip, tmp_path / "link.avi", tmp_path / "missing" / ".." / clip.name):
        with pytest.raises(InputError, match="is one of the inputs"):
            watch(model, clip, output=output, replace=True)
    assert clip.read_bytes() == before


@pytest.mark.parametrize("output", ["m.npz", "out", "clip.avi/out.mp4"])
def test_an_output_that_cannot_be_written_fails_at_once(model, clip, tmp_path, output):
    with pytest.raises(InputError, match=r"cannot write|not the name of a video"):
        watch(model, clip, output=tmp_path / output)
    assert list(tmp_path.iterdir()) == [clip]


def test_a_stop_before_the_first_frame_leaves_the_earlier_video(model, camera, tmp_path):
    camera.append(KeyboardInterrupt)
    (output := tmp_path / "out.mp4").write_bytes(b"earlier")
    assert watch(model, 0, output=output, replace=True).ending == "interrupted"
    assert (list(tmp_path.iterdir()), output.read_bytes()) == ([output], b"earlier")


def test_a_callers_own_error_stays_theirs_and_the_copy_is_kept(model, clip, tmp_path):
    def fail(time, _):
        if time > 0.25:
            raise BrokenPipeError

    with pytest.raises(BrokenPipeError):
        watch(model, clip, output=tmp_path / "out.mp4", on_frame=fail)
    assert len(shown(tmp_path / "out.mp4")) == 4


def test_the_new_video_is_kept_when_a_player_holds_the_old_one(model, clip, tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError

    (output := tmp_path / "out.mp4").write_bytes(b"earlier")
    monkeypatch.setattr(os, "replace", refuse)
    monkeypatch.setattr("time.sleep", lambda _: None)
    viewing = watch(model, clip, output=output, replace=True)
    (kept,) = tmp_path.glob("out-*.mp4")
    assert (viewing.ending, len(shown(kept)), output.read_bytes()) == ("failed", 12, b"earlier")
    assert kept.name in viewing.error


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")
def test_a_full_disk_is_reported_and_leaves_the_earlier_video(saved, tmp_path):
    video = film(tmp_path / "v.avi", noise(30))
    (output := tmp_path / "out.mp4").write_bytes(b"earlier")
    limited = (
        "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (9999, 9999))\n"
        "from eigenfaces.cli import main; main('watch')"
    )
    options = "--model", saved, "--detector", "none", "--output", output, "--replace"
    python = sys.executable, "-B"  # or the limit would leave truncated bytecode behind
    done = subprocess.run([*python, "-c", limited, video, *options], capture_output=True)
    assert (done.returncode, done.stderr.count(b"\n"), output.read_bytes()) == (1, 1, b"earlier")
    assert b"file too large" in done.stderr
    assert b"From" in done.stdout
    assert sorted(tmp_path.iterdir()) == [output, video]

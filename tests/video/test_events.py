"""Arrivals, departures and snapshots."""

import errno
import json
import os
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest
from helpers import run_cli
from PIL import Image, ImageFilter
from video.films import NAMES, OTHER_STRANGER, STRANGER, film, shot

import eigenfaces
from eigenfaces import InputError
from eigenfaces.errors import collecting_notices
from eigenfaces.video import watch
from eigenfaces.video.events import Announcer
from eigenfaces.video.footage import Frame
from eigenfaces.video.tracking import Tracker
from eigenfaces.video.voting import UNKNOWN


def events_of(model, video, **options):
    events = []
    return watch(model, video, on_event=events.append, **options), events


def visits_in(model, folder, frames, **options):
    """Each visit's name, start and end, at five frames a second."""
    _, events = events_of(model, film(folder / "v.avi", frames, fps=5), **options)
    visits = [[e for e in events if e.track == n + 1] for n in range(len(events) // 2)]
    assert {(first.event, last.event) for first, last in visits} == {("arrive", "leave")}
    return [(first.name, first.time, last.time) for first, last in visits]


def still(seconds, *people, **options):
    return shot(1, *people, **options) * round(5 * seconds)


@pytest.mark.parametrize("seed", range(4))
def test_each_person_of_a_random_cast_has_one_visit(model, tmp_path, seed):
    random, cast = np.random.default_rng(seed), [None, 1, 2, STRANGER, OTHER_STRANGER]
    frames, expected = [], {}
    for who in random.choice(cast, 6):
        start = len(frames) / 5
        frames += still(random.integers(3, 8) / 5, *filter(None, [who]))
        if who:
            expected.setdefault(who, [NAMES.get(who), start, None])[2] = len(frames) / 5
    found = visits_in(model, tmp_path, frames)
    assert sorted(found, key=lambda visit: visit[1]) == list(map(tuple, expected.values()))


@pytest.mark.parametrize(("who", "wait"), [(1, 1), (STRANGER, 2)])
def test_events_come_while_the_video_goes_on(model, tmp_path, who, wait):
    video, times, told = film(tmp_path / "v.avi", still(1) + still(3, who) + still(2), 5), [], []
    watch(
        model,
        video,
        cooldown=1,
        on_frame=lambda time, _: times.append(time),
        on_event=lambda event: told.append((event.time, times[-1] + 0.4)),  # at this frame's end
    )
    assert told == [(1, pytest.approx(1 + wait)), (4, pytest.approx(5.1, abs=0.11))]


@pytest.mark.parametrize("who", [1, STRANGER])
def test_the_cooldown_bridges_an_absence_and_no_longer_one(model, tmp_path, who):
    frames, name = still(1, who) + still(2) + still(1, who, x=180), NAMES.get(who)
    assert visits_in(model, tmp_path, frames, cooldown=2.1) == [(name, 0, 4)]
    assert visits_in(model, tmp_path, frames, cooldown=1.9) == [(name, 0, 1), (name, 3, 4)]


def test_a_moment_in_which_a_face_is_badly_seen_is_no_caller(model, tmp_path):
    assert visits_in(model, tmp_path, still(0.2, STRANGER) + still(1, 1)) == [("Ada", 0.2, 1.2)]


def test_two_strangers_at_once_are_two_however_alike(model, tmp_path):
    frames = still(0.6, STRANGER) + still(1, STRANGER, STRANGER)
    assert visits_in(model, tmp_path, frames) == [(None, 0, 1.6), (None, 0.6, 1.6)]


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ("???????AAAAAAAA", [("Ada", 0, 3)]),
        ("???    AAAAAAAA", [("Ada", 1.4, 3)]),
        ("AAAAAA" + "?" * 14, [("Ada", 0, 4)]),
        ("AAAAAA    " + "?" * 15, [("Ada", 0, 5)]),
        ("?" * 15 + "A" * 15, [(None, 0, 3), ("Ada", 3, 6)]),
    ],
    ids=["named late", "lost, then named", "name fades", "back in the dark", "named too late"],
)
def test_a_known_face_that_is_hard_to_name_rings_no_bell(model, tmp_path, answers, expected):
    """The face is Ada's throughout, and each frame's answer is dictated."""
    (frame,), events = shot(1, 1), []
    tracker, announcer = (
        Tracker(model, None, None, "auto", 0),
        Announcer(model, 30, events.append, None),
    )
    for number, answer in enumerate(answers):
        picture = (shot(1)[0] if answer == " " else frame).convert("RGB")
        tracker.update(seen := Frame(np.array(picture), number / 5, (number + 1) / 5))
        for track in tracker.tracks:
            if answer == "?":
                track.votes[-1] = replace(track.votes[-1], identity=UNKNOWN, near=None)
        announcer.update(tracker.tracks, seen)
    announcer.finish()
    pairs = zip(events[::2], events[1::2], strict=True)
    assert [(first.name, first.time, last.time) for first, last in pairs] == [
        (name, pytest.approx(start, abs=0.5), pytest.approx(end, abs=0.5))
        for name, start, end in expected
    ]


def test_events_tell_the_time_of_day(model, clip):
    before, (_, events), after = datetime.now(UTC), events_of(model, clip), datetime.now(UTC)
    assert len(events) == 4
    assert all(before <= datetime.fromisoformat(each.at) <= after for each in events)


def test_events_go_on_when_snapshots_cannot_be_written(model, clip, tmp_path, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Image.Image, "save", full)
    with collecting_notices() as notices:
        viewing, events = events_of(model, clip, snapshots=tmp_path / "seen")
    assert (viewing.ending, [each.snapshot for each in events]) == ("finished", [None] * 4)
    assert ["no space left" in str(each) for each in notices] == [True]


def test_a_glitch_and_a_flash_ring_no_bell(model, tmp_path):
    frames = shot(30, 1, step=0) + shot(1, 2, STRANGER) + shot(30, 1, step=0)
    _, events = events_of(model, film(tmp_path / "v.avi", frames, fps=25))
    assert [(each.event, each.name) for each in events] == [("arrive", "Ada"), ("leave", "Ada")]


def test_the_snapshot_is_the_sharpest_frame_and_exists_on_arrival(model, tmp_path):
    (sharp,) = shot(1, 1)
    blurred = [sharp.filter(ImageFilter.GaussianBlur(1.2))]
    video, detail = film(tmp_path / "v.avi", blurred * 15 + [sharp] + blurred * 5), []

    def measure(event):
        detail.append(np.diff(np.array(Image.open(event.snapshot), float), 2, axis=1).var())

    watch(model, video, snapshots=tmp_path / "seen", on_event=measure)
    assert detail[1] > 1.1 * detail[0]
    assert len(list((tmp_path / "seen").iterdir())) == 1


def test_snapshots_are_private_colour_photos_to_enrol_from(model, saved, tmp_path):
    tinted = [np.uint8(np.dstack([f] * 3) * [1, 0.9, 0.7]) for f in shot(5, 2, STRANGER)]
    video, folder = film(tmp_path / "v.avi", tinted), tmp_path / "seen"
    done = run_cli("watch", video, "--model", saved, "--events", "--snapshots", folder)
    events = [json.loads(line) for line in done.stdout.splitlines()]
    assert list(events[0]) == ["event", "time", "track", "status", "name", "box", "snapshot", "at"]
    paths = {each["name"]: Path(each["snapshot"]) for each in events}
    assert set(paths.values()) == set(folder.iterdir())
    red, _, blue = np.array(Image.open(paths[None])).mean(axis=(0, 1))
    assert red > 1.3 * blue
    assert os.name == "nt" or not any(p.stat().st_mode & 0o077 for p in (folder, paths[None]))

    (people := tmp_path / "people").mkdir()
    for name, path in paths.items():
        (people / (name or "Sam")).mkdir()
        path.rename(people / (name or "Sam") / path.name)
    learned = eigenfaces.train(eigenfaces.load_faces(people), recipe="robust")
    assert {each.name for each in watch(learned, video).appearances} == {"=Zoë", "Sam"}


def test_a_second_run_adds_snapshots_and_replaces_none(model, clip, tmp_path):
    for _ in range(2):
        watch(model, clip, snapshots=tmp_path / "seen")
    assert len(list((tmp_path / "seen").iterdir())) == 4


def test_a_folder_that_cannot_be_made_fails_at_once(model, clip):
    with pytest.raises(InputError, match="a file is in the way"):
        watch(model, clip, snapshots=clip)

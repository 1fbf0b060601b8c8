"""What only a real process can show: pipes, terminals, locales, locks and imports."""

import itertools
import json
import os
import subprocess
import sys
from contextlib import suppress
from functools import partial

import pytest
from helpers import ORL, ROOT, copy_orl, orl_path, run_cli

import eigenfaces
from eigenfaces.cli import console

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX terminals, limits or locales")

PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
FAST_CLOCK = "import itertools, time; time.monotonic = itertools.count().__next__"


def start(*arguments, first="", **options):
    """Start the command line, after running the code in `first`."""
    script = f"{first}\nfrom eigenfaces.cli import main\nmain()"
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.Popen(command, cwd=ROOT, **PIPES | options)


def imported_by(*arguments):
    report = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))"
    process = start(*arguments, first=report)
    modules = set(process.communicate()[1].decode().split())
    assert process.returncode == 0
    assert "click" in modules
    return modules


def test_help_imports_nothing_heavy():
    assert not imported_by("--help") & {"numpy", "matplotlib", "cv2", "rich"}


def test_recognising_a_crop_imports_no_heavy_library(trained):
    modules = imported_by("recognize", orl_path(1, 9), "--model", trained)
    assert not modules & {"cv2", "skimage", "matplotlib", "scipy", "sklearn"}


def test_the_scripts_are_the_commands(people, tmp_path):
    def run(script, *arguments):
        command = [sys.executable, ROOT / "scripts" / script, *arguments, "--json"]
        return json.loads(subprocess.run(command, cwd=tmp_path, check=True, **PIPES).stdout)

    assert run("train.py", "--faces", people, "--no-figures")["faces"] == 48
    assert run("recognize.py", orl_path(2, 1))["faces"][0]["name"] == "s2"


@pytest.mark.parametrize("form", [["--json"], ["--csv"], []], ids=["json", "csv", "table"])
def test_a_reader_that_has_left_causes_no_complaint(trained, form):
    reader, writer = os.pipe()
    os.close(reader)
    process = start("recognize", ORL / "s1", "--model", trained, *form, stdout=writer)
    os.close(writer)
    assert (process.communicate()[1], process.returncode) == (b"", 1)


@posix
def test_a_stream_that_is_closed_does_not_disturb_the_other(cli, trained):
    arguments = "recognize", orl_path(1, 1), "missing.pgm", "--model", trained, "--json"
    whole = cli(*arguments)
    for closed, expected in {1: ("", whole.err), 2: (whole.out, "")}.items():
        process = start(*arguments, preexec_fn=partial(os.close, closed), text=True)
        assert (process.communicate(), process.returncode) == (expected, 1)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_results_that_find_no_room_end_in_one_line(trained):
    with open("/dev/full", "wb") as full:
        env = os.environ | {"PYTHONUNBUFFERED": ""}
        process = start("info", "--model", trained, stdout=full, env=env)
    (line,) = process.communicate()[1].splitlines()
    assert (b"No space left" in line, process.returncode) == (True, 1)


def failing_import(module, error):
    """Code after which importing a module raises an error."""
    return (
        "import sys\n"
        "class Finder:\n"
        "    def find_spec(name, *_):\n"
        f"        if name == {module!r}: raise {error}\n"
        "sys.meta_path.insert(0, Finder)"
    )


@pytest.mark.parametrize(("module", "said"), [("click", b""), ("numpy", b"Aborted!")])
def test_ctrl_c_during_start_up_shows_no_traceback(trained, module, said):
    process = start("info", "--model", trained, first=failing_import(module, "KeyboardInterrupt"))
    assert (process.communicate()[1].strip(), process.returncode) == (said, 1)


def test_an_opencv_that_cannot_load_gets_one_line_with_the_cure(trained):
    no_libgl = failing_import("cv2", "ImportError('libGL.so.1: cannot open shared object file')")
    process = start("watch", "v.mp4", "--model", trained, first=no_libgl)
    (line,) = process.communicate()[1].splitlines()
    assert (b"opencv-python-headless" in line, process.returncode) == (True, 1)


def test_pipes_get_no_colour_and_no_bars(trained):
    env = os.environ | {"FORCE_COLOR": "1", "TERM": "xterm"}
    process = start("recognize", ORL / "s1", "--model", trained, first=FAST_CLOCK, env=env)
    out, err = process.communicate()
    assert len(out.splitlines()) == 11
    assert b"\x1b" not in out + err
    assert b"Recognising" not in err


def in_terminal(*arguments, streams):
    """Return what a command shows on a terminal, and what it sends to a piped stdout."""
    screen, terminal = os.openpty()
    env, shown = {**os.environ, "TERM": "xterm", "COLUMNS": "200"}, b""
    with start(
        *arguments, first=FAST_CLOCK, env=env, **dict.fromkeys(streams, terminal)
    ) as process:
        os.close(terminal)
        with suppress(OSError):  # how Linux says that the other end has closed
            while chunk := os.read(screen, 4096):
                shown += chunk
        os.close(screen)
        return shown, process.communicate()[0]


@posix
def test_a_terminal_gets_a_bar_and_bold_headings(trained):
    shown, _ = in_terminal("recognize", ORL / "s1", "--model", trained, streams=PIPES)
    assert b"Recognising" in shown
    assert b"\x1b[1mPhoto" in shown


@pytest.mark.parametrize("earlier", [[], [("Reading", 5, 10)]], ids=["first", "second"])
def test_work_of_unknown_length_gets_no_false_total(monkeypatch, capsys, earlier):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr("time.monotonic", itertools.count().__next__)
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    with console.progress_bar() as progress:
        for step in [*earlier, ("Watching", 150, 0)]:
            progress(*step)
    assert "%" not in capsys.readouterr().err.rsplit("Watching", 1)[1]


@posix
def test_a_bar_leaves_piped_results_alone(trained):
    arguments = "recognize", ORL / "s1", "--model", trained, "--json"
    shown, out = in_terminal(*arguments, streams=["stderr"])
    assert b"Recognising" in shown
    assert len([json.loads(line) for line in out.splitlines()]) == 10


@posix
def test_an_ascii_locale_loses_no_name_or_path(model, tmp_path):
    env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    photo = copy_orl(tmp_path, {"李雷": 30}, [1]) / "李雷" / "1.pgm"
    assert (
        "李雷" in run_cli("enroll", "李雷", photo, "--model", model, "--no-refit", env=env).stdout
    )
    assert run_cli("recognize", photo, "--model", model, env=env).stdout.count("李雷") == 3
    answer = json.loads(run_cli("recognize", photo, "--model", model, "--json", env=env).stdout)
    assert (answer["path"], answer["faces"][0]["name"]) == (str(photo), "李雷")


def test_two_commands_that_change_one_model_both_take_effect(model):
    """The first stops between loading and saving until the second is seen to wait for it."""
    pause = (
        "import os, sys; sync = os.fsync\n"
        "os.fsync = lambda file: (print('saving', flush=True), sys.stdin.read(), sync(file))"
    )
    with start("remove", "s1", "--model", model, first=pause, stdin=subprocess.PIPE) as first:
        assert first.stdout.readline().strip() == b"saving"
        second = start("enroll", "Ada", orl_path(30, 1), "--model", model)
        waiting = second.stderr.readline()
        first.communicate()
        second.communicate()
    assert b"waiting for another program" in waiting
    assert (first.returncode, second.returncode) == (0, 0)
    assert eigenfaces.load(model).names == ("Ada", *(f"s{person}" for person in range(2, 13)))


@posix
@pytest.mark.parametrize(
    ("mishap", "message"),
    [
        ("resource.setrlimit(resource.RLIMIT_FSIZE, (99_999, 99_999))", b"nothing was changed"),
        (
            "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
            "os.fsync = lambda file: signal.raise_signal(signal.SIGINT)",
            b"Aborted",
        ),
    ],
    ids=["no room", "Ctrl-C"],
)
def test_a_save_that_is_stopped_ends_in_one_line_and_loses_nothing(model, mishap, message):
    before = model.read_bytes()
    process = start(
        "remove", "s1", "--model", model, first=f"import os, resource, signal\n{mishap}"
    )
    (line,) = process.communicate()[1].strip().splitlines()
    assert message in line
    assert (process.returncode, model.read_bytes()) == (1, before)
    assert not list(model.parent.glob("*.part"))

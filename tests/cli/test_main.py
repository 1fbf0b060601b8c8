"""What `main` does around every command."""

import json
import os
import re
import shlex
import shutil
import sys
import warnings
from types import SimpleNamespace

import pytest
from helpers import orl_path

from eigenfaces.cli import main, running
from eigenfaces.cli.commands import program


def test_a_command_run_in_this_process_leaves_its_settings_alone(cli, model):
    before = list(warnings.filters), warnings.showwarning, dict(os.environ)
    done = cli("enroll", "s1", orl_path(1, 1))
    assert done.err.startswith("note: ")
    assert (warnings.filters, warnings.showwarning, dict(os.environ)) == before


@pytest.mark.parametrize(
    ("given", "taken"),
    [
        ("a[1].pgm", ["a[1].pgm"]),
        ("$PHOTO.pgm", ["$PHOTO.pgm"]),
        ("a*.pgm", ["a1.pgm", "a[1].pgm"]),
        ("a[1]*", ["a[1].pgm"]),
    ],
)
def test_on_windows_only_wildcards_are_expanded(model, tmp_path, monkeypatch, capsys, given, taken):
    for name in ("a1.pgm", "a[1].pgm", "$PHOTO.pgm"):
        shutil.copy(orl_path(1, 1), tmp_path / name)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PHOTO", "a1")
    monkeypatch.setattr(running, "os", SimpleNamespace(name="nt", path=os.path))
    monkeypatch.setattr(sys, "argv", ["eigenfaces", "recognize", given, "--json"])
    with pytest.raises(SystemExit):
        main()
    assert [json.loads(line)["path"] for line in capsys.readouterr().out.splitlines()] == taken


def test_help_lists_every_command_once_under_its_task(cli):
    sections = dict(each.split(":\n", 1) for each in cli("--help").out.split("\n\n")[3:])
    listed = {task: re.findall(r"^  (\w+)", text, re.MULTILINE) for task, text in sections.items()}
    assert listed["Recognise"][0] == "recognize"
    assert sorted(name for names in listed.values() for name in names) == sorted(program.commands)


def test_advice_changes_the_model_that_was_named_and_no_other(cli, model):
    default = model.read_bytes()
    model.with_name("my own.npz").write_bytes(default)
    export = "export", "faces.yml", "--model", "models/my own.npz"
    assert cli("refit", "--recipe", "lda", *export[2:]).code == 0
    advice = re.search(r"`eigenfaces (.*)`", cli(*export).err)[1]
    assert cli(*shlex.split(advice)).code == cli(*export).code == 0
    assert model.read_bytes() == default

"""The command line, run in this process, in a folder with a dozen people and their model."""

import json
import shutil
from dataclasses import dataclass

import pytest
from helpers import copy_orl

import eigenfaces
from eigenfaces.cli import main


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def lines(self):
        """Each line of stdout as strict JSON."""
        return [json.loads(line, parse_constant=pytest.fail) for line in self.out.splitlines()]


@pytest.fixture(scope="session")
def people(tmp_path_factory):
    return copy_orl(tmp_path_factory.mktemp("people"), range(1, 13), range(1, 5))


@pytest.fixture(scope="session")
def trained(people, tmp_path_factory):
    path = tmp_path_factory.mktemp("trained") / "eigenfaces.npz"
    eigenfaces.train(people).save(path)
    return path


@pytest.fixture
def model(trained, tmp_path):
    """A copy of the model, where commands run in `tmp_path` look by default."""
    return shutil.copytree(trained.parent, tmp_path / "models") / trained.name


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main(arguments=[str(argument) for argument in arguments])
        return Outcome(stopped.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def draw_only(monkeypatch):
    """Drawing is slow: a model's figures are blank, but for those named. All are still written."""
    from matplotlib.figure import Figure

    from eigenfaces.plots import figures

    def keep(*names):
        for function in [name for name in vars(figures) if name.endswith("_figure")]:
            if function.removesuffix("_figure") not in names:
                monkeypatch.setattr(figures, function, lambda *_, **__: Figure((1, 1)))

    return keep

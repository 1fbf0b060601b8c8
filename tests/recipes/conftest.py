import os
import sys
from importlib import invalidate_caches
from types import SimpleNamespace

import pytest

from eigenfaces.cli import main
from eigenfaces.recipes.plug_in import installed_recipe


@pytest.fixture(autouse=True)
def forget():
    """As a new process would have."""
    installed_recipe.cache_clear()
    yield installed_recipe.cache_clear
    installed_recipe.cache_clear()


@pytest.fixture
def declare(tmp_path, monkeypatch, forget):
    """Puts a package on the path whose recipe is this object, or else what `target` names."""
    (site := tmp_path / "site").mkdir()
    monkeypatch.syspath_prepend(site)

    def declare(recipe, name="own", package="own", version="1", target=None):
        monkeypatch.setitem(sys.modules, package, SimpleNamespace(RECIPE=recipe))
        (about := site / f"{package}-1.dist-info").mkdir(exist_ok=True)
        (about / "METADATA").write_text(f"Name: {package}\nVersion: {version}\n")
        entry = f"{name} = {target or f'{package}:RECIPE'}"
        (about / "entry_points.txt").write_text(f"[eigenfaces.recipes]\n{entry}\n")
        os.utime(site, ns=(0, len(os.listdir(site))))  # the listing is cached by this
        invalidate_caches()
        forget()

    return declare


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs a command in an empty folder. Gives its status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main(arguments=list(map(str, arguments)))
        return stopped.value.code or 0, *capsys.readouterr()

    return run

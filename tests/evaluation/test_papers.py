"""The protocols behind docs/papers.md."""

from helpers import ROOT


def test_a_light_on_a_subsets_edge_belongs_to_it(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts")
    from benchmarks.papers import subset_of

    for subset, edge in enumerate((12, 25, 50, 77), 1):
        for light in ("A+{:03}E+00", "A-{:03}E+00", "A+000E-{:02}"):
            names = (f"yaleB01_P00{light.format(angle)}" for angle in (edge, edge + 1))
            assert list(map(subset_of, names)) == [subset, subset + 1]

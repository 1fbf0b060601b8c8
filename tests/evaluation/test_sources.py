"""`evaluate` and `compare` take every option of loading that their docstrings promise."""

import numpy as np
import pytest
from helpers import copy_orl, scene
from sklearn.neighbors import KNeighborsClassifier

import eigenfaces
from eigenfaces import InputError
from eigenfaces.evaluation import compare, evaluate, evaluate_pairs

SIDECAR = """<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:rs="http://www.metadataworkinggroup.com/schemas/regions/"
  xmlns:a="http://ns.adobe.com/xmp/sType/Area#">
<rs:Regions rdf:parseType="Resource"><rs:RegionList><rdf:Bag>{}</rdf:Bag></rs:RegionList>
</rs:Regions></rdf:Description></rdf:RDF></x:xmpmeta>"""
REGION = """<rdf:li rdf:parseType="Resource"><rs:Name>{}</rs:Name><rs:Type>Face</rs:Type>
<rs:Area a:x="{}" a:y="0.5" a:w="0.33" a:h="0.7" a:unit="normalized"/></rdf:li>"""
TAGGED = {"from_tags": True, "detector": "cascade", "shape": (28, 23)}


@pytest.fixture(scope="module")
def album(tmp_path_factory):
    """Photos of Ann beside Bob: three in early/, one in late/, and two files with broken tags."""
    root = tmp_path_factory.mktemp("album")
    regions = REGION.format("Ann", 0.22) + REGION.format("Bob", 0.75)
    for photo, folder in enumerate(["early"] * 3 + ["late"], 1):
        path = root / folder / f"{photo}.png"
        path.parent.mkdir(exist_ok=True)
        scene((2, photo, 1.5, 20, 30), (5, photo, 1.5, 230, 30), size=(400, 240)).save(path)
        path.with_suffix(".png.xmp").write_text(SIDECAR.format(regions))
        (root / folder / "cut.png").touch()
    return root


@pytest.mark.parametrize("recipe", ["classic", KNeighborsClassifier(1)])
def test_tags_name_the_people_as_they_do_for_load_faces(album, recipe):
    faces = eigenfaces.load_faces(album, **TAGGED)
    result = evaluate(album, recipe=recipe, folds=2, **TAGGED)
    assert (result.names, result.probes, len(result.skipped)) == (("Ann", "Bob"), 8, 2)
    assert result.scores == evaluate(faces, recipe=recipe, folds=2).scores
    sweep = compare(album, recipe=recipe, per_person=2, **TAGGED)
    assert np.array_equal(sweep.faces.matrix, faces.matrix)


def test_probes_are_named_by_their_tags_or_with_none_by_their_folders(album, tmp_path):
    copy_orl(tmp_path, {"Ann": 2, "Bob": 5}, [6, 7])
    for probes, count in [(album / "late", 2), (tmp_path, 4)]:
        options = {"probes": probes, "recipe": "classic", **TAGGED}
        result = evaluate(album / "early", **options)
        assert (result.names, result.probes, result.rank1) == (("Ann", "Bob"), count, 1)
        sweep = compare(album / "early", **options)
        assert (sweep.settings["probes"], sweep.results[0]["rank1"]) == (count, 1)


def test_compare_may_choose_each_face_by_its_name(tmp_path):
    for name, person in {"s1": 1, "s2": 2}.items():
        (tmp_path / name).mkdir()
        scene((person, 1, 1.5, 60, 30), size=(320, 240)).save(tmp_path / name / "1.png")
    outshone = scene((1, 4, 1.1, 5, 60), (2, 4, 1.7, 130, 20), size=(320, 240))
    outshone.save(tmp_path / "s1" / "4.png")
    options = {"per_person": 1, "first": True, "recipe": "classic", "detector": "cascade"}
    rates = [compare(tmp_path, main_faces=main, **options).rates.item() for main in (True, False)]
    assert rates == [0, 1]


@pytest.mark.parametrize("measure", [evaluate, compare])
def test_options_that_come_too_late_for_loaded_faces_are_refused(dozen, measure):
    late = {"from_tags": True, "labels": dozen.labels, "shape": (9, 9), "detector": "cascade"}
    for option, value in late.items():
        with pytest.raises(InputError, match=f"give {option} to load_faces"):
            measure(dozen, **{option: value})


def test_a_list_of_pairs_takes_no_option_that_names_people(tmp_path):
    with pytest.raises(InputError, match="from_tags has no place"):
        evaluate_pairs(tmp_path / "p.csv", tmp_path, recipe="classic", from_tags=True)

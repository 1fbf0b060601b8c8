"""Face tags, with ExifTool and Exiv2 as the other programs."""

import json
import os
import shutil
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from itertools import takewhile

import numpy as np
import pytest
from helpers import scene, stop_for_lack_of_tool
from PIL import Image

import eigenfaces
from eigenfaces.archive import tagging
from eigenfaces.archive.judging import judge_photos
from eigenfaces.faces.matrix import fingerprint
from eigenfaces.faces.tagged_photos import tagged_photos
from eigenfaces.faces.tags import Tags
from eigenfaces.io.collections import Photo
from eigenfaces.io.images import read_image
from eigenfaces.io.xmp.sidecars import Namesakes
from eigenfaces.model.memory import Rejection

ANN, BOB = (1, 1, 1.6, 40, 30), (5, 1, 1.6, 400, 150)
# What stores an upright picture under each EXIF orientation.
STORING = {2: "FLIP_LEFT_RIGHT", 3: "ROTATE_180", 4: "FLIP_TOP_BOTTOM", 5: "TRANSPOSE"}
STORING |= {6: "ROTATE_90", 7: "TRANSVERSE", 8: "ROTATE_270"}
RDF = 'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"'
SCHEMAS = (
    'xmlns:m="http://www.metadataworkinggroup.com/schemas/regions/" '
    'xmlns:a="http://ns.adobe.com/xmp/sType/Area#" xmlns:dc="http://purl.org/dc/elements/1.1/" '
    'xmlns:photoshop="http://ns.adobe.com/photoshop/1.0/"'
)


def installed(tool):
    if not shutil.which(tool):
        stop_for_lack_of_tool(f"{tool} is not installed")
    return tool


def exiv2(*arguments):
    command = [installed("exiv2"), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert done.returncode == 0 and "Warning" not in done.stderr, done.stderr
    return done.stdout


@cache
def exiftool_process():
    """ExifTool takes far longer to start than to work, so one process serves all the tests."""
    command = [installed("exiftool"), "-stay_open", "True", "-@", "-"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.Popen(command, encoding="utf-8", **pipes)


@pytest.fixture(scope="module", autouse=True)
def stop_exiftool():
    yield
    if exiftool_process.cache_info().currsize:
        exiftool_process().communicate("-stay_open\nFalse\n")
        exiftool_process.cache_clear()


def exiftool(*arguments):
    process = exiftool_process()
    print(*arguments, "-execute", sep="\n", file=process.stdin, flush=True)
    said = "".join(takewhile(lambda line: line != "{ready}\n", process.stdout))
    assert said and "Warning" not in said and "Error" not in said, said
    return said


def read(path):
    """All the XMP in a file, as ExifTool reads it."""
    found = json.loads(exiftool("-j", "-n", "-struct", "-xmp:all", "-warning", path))[0]
    return {key: found[key] for key in found.keys() - {"SourceFile", "XMPToolkit", "Written"}}


def write(path, *assignments):
    exiftool("-overwrite_original", *assignments, path)


def names(path):
    """The names in a file's regions, on which both programs must agree."""
    found = [each["Name"] for each in read(path)["RegionInfo"]["RegionList"] if "Name" in each]
    assert exiv2("-g", r"RegionList.*:Name$", "-Pv", path).splitlines() == found
    return sorted(found)


def turned(image, orientation):
    return image.transpose(Image.Transpose[STORING[orientation]]) if orientation > 1 else image


def area(face, orientation=1):
    """The centre and sides of a pasted face as stored, found by turning a mask of it."""
    mask, (x, y) = Image.new("L", (640, 480)), face[3:]
    mask.paste(255, (x + 12, y + 25, x + 135, y + 175))
    mask = turned(mask, orientation)
    left, top, right, bottom = np.divide(mask.getbbox(), mask.size * 2)
    return (left + right) / 2, (top + bottom) / 2, right - left, bottom - top


def regions(*faces, orientation=1, size=None):
    """ExifTool's assignment of MWG regions, each given as (fields, face)."""
    items = [
        "{{{},Area={{X={},Y={},W={},H={},Unit=normalized}}}}".format(fields, *area(x, orientation))
        for fields, x in faces
    ]
    sides = "W={},H={}".format(*size or ((480, 640) if orientation > 4 else (640, 480)))
    return (
        f"-RegionInfo={{AppliedToDimensions={{{sides},Unit=pixel}},RegionList=[{','.join(items)}]}}"
    )


def microsoft_region(name, face):
    x, y, width, height = area(face)
    rectangle = f"{x - width / 2}|, {y - height / 2}|, {width}|, {height}"
    return f"-RegionInfoMP={{Regions=[{{PersonDisplayName={name},Rectangle={rectangle}}}]}}"


def photo(path, *faces, orientation=1):
    image, exif = scene(*faces or (ANN, BOB)), Image.Exif()
    exif[0x112] = orientation
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".heic":
        heif = pytest.importorskip("pillow_heif").from_pillow(turned(image, orientation))
        heif.save(path, exif=exif.tobytes(), enc_params={"preset": "ultrafast"})
    else:
        turned(image, orientation).save(path, exif=exif)
    return path


def packet(attributes="", elements=""):
    return (
        f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF {RDF}><rdf:Description rdf:about="" '
        f"{SCHEMAS} {attributes}>{elements}</rdf:Description></rdf:RDF></x:xmpmeta>"
    )


@pytest.fixture(scope="module")
def family(tmp_path_factory):
    folder = tmp_path_factory.mktemp("family")
    for name, person in {"Ann": 1, "Bob": 5}.items():
        for number in (1, 2, 3):
            photo(folder / name / f"{number}.jpg", (person, number, 1.6, 200, 100))
    return eigenfaces.train(folder)


@pytest.fixture(scope="module", autouse=True)
def judge_each_picture_once():
    """Only the metadata changes from run to run, and judging takes far longer than tagging."""
    answers = {}

    def remembering(model, photos, **options):
        try:
            pictures = tuple(fingerprint(read_image(each.path).grey) for each in photos)
        except eigenfaces.ImageError:
            return judge_photos(model, photos, **options)
        key = model, pictures, *(options.get(each) for each in ("fdr", "far", "thorough"))
        if key not in answers:
            answers[key] = judge_photos(model, photos, **options)
        pairs = zip(photos, answers[key].photos, strict=True)
        return replace(answers[key], photos=[(replace(x, photo=at), y) for at, (x, y) in pairs])

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tagging, "judge_photos", remembering)
        yield


@pytest.fixture
def tag(family):
    return lambda path, **options: eigenfaces.tag(path, model=family, **options)[0]


@pytest.fixture
def both(tmp_path):
    return photo(tmp_path / "photos" / "both.jpg")


@pytest.fixture
def sidecar(both):
    return both.with_name("both.jpg.xmp")


TURNS = [(".jpg", each) for each in range(1, 9)]
TURNS += [(".png", 5), (".tif", 8), (".webp", 7), (".avif", 6), (".heic", 6), (".heic", 3)]


@pytest.mark.parametrize(("suffix", "orientation"), TURNS)
def test_regions_are_written_for_the_photo_as_stored(tag, tmp_path, suffix, orientation):
    path = photo(tmp_path / f"p{suffix}", orientation=orientation)
    before = path.read_bytes()
    sidecar = tag(path).sidecar
    written = read(sidecar)
    assert names(sidecar) == sorted(written["Subject"]) == ["Ann", "Bob"]
    found = written["RegionInfo"]
    assert found["AppliedToDimensions"]["W"] == (480 if orientation > 4 else 640)
    for each in found["RegionList"]:
        expected = area({"Ann": ANN, "Bob": BOB}[each["Name"]], orientation)
        assert [each["Area"][key] for key in "XYWH"] == pytest.approx(expected, abs=0.08)
    assert path.read_bytes() == before


def test_a_dry_run_and_a_second_run_write_nothing(cli, family, both, sidecar):
    family.save("m.npz")
    dry = cli("tag", both.parent, "--model", "m.npz", "--json", "--dry-run")
    assert os.listdir(both.parent) == [both.name]
    first = cli("tag", both.parent, "--model", "m.npz", "--json")
    assert first.code == 0 and first.lines == dry.lines
    assert list(first.lines[0])[:3] == ["path", "sidecar", "names"]
    written = sidecar.stat()
    again = cli("tag", both.parent, "--model", "m.npz", "--json")
    assert again.lines == [first.lines[0] | {"added": []}]
    assert (sidecar.stat().st_ino, sidecar.stat().st_mtime_ns) == (
        written.st_ino,
        written.st_mtime_ns,
    )


def test_a_probable_face_is_not_tagged(family, tag, tmp_path):
    path = photo(tmp_path / "p.jpg", (1, 6, 1.6, 200, 100))
    far = family.recognize(path)[0].stranger_rate / 10
    assert family.recognize(path, far=far)[0].probably == "Ann"
    assert tag(path, far=far).sidecar is None
    assert os.listdir(tmp_path) == ["p.jpg"]


@pytest.mark.parametrize("form", ["elements", "attributes"])
@pytest.mark.parametrize("place", ["both.jpg", "both.xmp", "both.jpg.xmp"])
def test_all_that_others_wrote_is_kept(tag, both, sidecar, place, form):
    theirs = both.with_name(place)
    faces = ("Name=Annie,Type=Face", ANN), ("Name=Rex,Type=Pet", BOB), ("Type=Focus", BOB)
    write(theirs, regions(*faces), "-Subject=beach", "-Rating=4", "-XMP:Title=Zoë & <co>")
    if form == "attributes":
        exiv2("-M", "set Xmp.xmp.Label Red", theirs)
    before, content = read(theirs), theirs.read_bytes()
    with pytest.warns(eigenfaces.Notice, match="keeps its tag, Annie, but looks like Ann"):
        assert tag(both).names == ("Bob",)
    assert names(sidecar) == ["Annie", "Bob", "Rex"]
    after = read(sidecar)
    assert after["RegionInfo"]["RegionList"].pop(2)["Name"] == after["Subject"].pop() == "Bob"
    assert after.pop("TagsList") == after.pop("HierarchicalSubject") == ["beach", "Bob"]
    assert after == before
    assert theirs == sidecar or theirs.read_bytes() == content


def test_an_old_sidecar_gains_the_names_and_keywords_that_ours_would_hide(tag, both, sidecar):
    write(both, microsoft_region("Annie", ANN), "-Subject=beach")
    write(sidecar, "-Rating=4")
    tag(both)
    assert names(sidecar) == ["Annie", "Bob"]
    assert read(sidecar)["Subject"] == ["beach", "Bob"]


def test_a_name_that_a_sidecar_corrects_is_not_copied_from_the_photo(tag, both, sidecar):
    write(both, regions(("Name=Wrong,Type=Face", ANN)))
    write(sidecar, microsoft_region("Annie", ANN))
    tag(both)
    assert names(sidecar) == ["Annie", "Bob"]


def test_a_nameless_region_is_named_and_odd_forms_survive(tag, both, sidecar):
    place = 'a:x="{}" a:y="{}" a:w="{}" a:h="{}"'.format(*area(ANN))
    item = f'<rdf:li><rdf:Description m:Name="" m:Type="Face"><m:Area {place}/></rdf:Description>'
    listed = f"<m:RegionList><rdf:Seq>{item}</rdf:li></rdf:Seq></m:RegionList>"
    elements = f'<!-- mine --><m:Regions rdf:parseType="Resource">{listed}</m:Regions>'
    text = packet('dc:subject="beach" dc:source="a&#10;b"', elements)
    sidecar.write_text(text, "utf-16")
    tag(both)
    after = read(sidecar)
    assert sorted(each["Name"] for each in after["RegionInfo"]["RegionList"]) == ["Ann", "Bob"]
    assert sorted(after["Subject"]) == ["Ann", "Bob", "beach"] and after["Source"] == "a\nb"
    assert "<!-- mine -->" in sidecar.read_text("utf-8")


def test_a_sidecar_that_may_be_a_raw_files_is_heeded_but_not_copied(tag, both, sidecar):
    write(both.with_suffix(".xmp"), regions(("Name=Annie,Type=Face", ANN)), "-Rating=4")
    both.with_suffix(".NEF").write_bytes(b"raw")
    tag(both)
    assert names(sidecar) == ["Bob"] and "Rating" not in read(sidecar)


BOMB = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
BROKEN = {
    "cut": (packet()[:-20], "is damaged"),
    "other": ("<html/>", "is not XMP"),
    "bomb": (
        f'<!DOCTYPE x [<!ENTITY e0 "ha">{BOMB}]>' + packet('dc:source="&e10;"'),
        "damaged|DOCTYPE",
    ),
    "entity": ('<!DOCTYPE x [<!ENTITY e SYSTEM "m.npz">]>' + packet("", "&e;"), "DOCTYPE"),
    "crowd": (
        packet("", f"<m:RegionList><rdf:Bag>{'<rdf:li/>' * 1001}</rdf:Bag></m:RegionList>"),
        "1,000 regions",
    ),
    "ledger": (packet('xmlns:e="urn:eigenfaces:tags/" e:Written="{}"'), "delete that property"),
    "huge": (packet("", " " * 11_000_000), "larger than the limit"),
}


@pytest.mark.parametrize("kind", BROKEN)
def test_a_broken_sidecar_is_left_and_the_other_photos_are_done(
    cli, family, both, sidecar, kind, monkeypatch
):
    monkeypatch.setattr(eigenfaces, "load", lambda *_, **__: family)
    text, cause = BROKEN[kind]
    sidecar.write_text(text)
    other = shutil.copy(both, both.with_name("other.jpg"))
    outcome = cli("tag", both.parent, "--model", "m.npz")
    assert outcome.code == 1 and f"error: {sidecar}" in outcome.err
    assert any(each in outcome.err for each in cause.split("|"))
    assert sidecar.read_text() == text and os.path.exists(f"{other}.xmp")


def test_regions_drawn_on_another_shape_are_refused(tag, both, sidecar):
    write(both, regions(("Name=Annie,Type=Face", ANN), size=(480, 640)))
    assert "turned or cropped" in str(tag(both).error)
    assert not sidecar.exists()


def test_a_name_stays_text(family, both, sidecar):
    name = """Zoë <b>&amp; "]]>' 李"""
    eigenfaces.tag(both, model=family.rename("Ann", name))
    assert names(sidecar) == ["Bob", name] and name in read(sidecar)["Subject"]
    sidecar.unlink()
    (result,) = eigenfaces.tag(both, model=family.rename("Ann", "A\x1bnn"))
    assert r"A\x1bnn" in str(result.error) and not sidecar.exists()


@pytest.mark.skipif(os.name == "nt", reason="modes are POSIX's")
def test_a_new_sidecar_is_as_private_as_its_photo_and_an_old_one_keeps_its_mode(tag, both, sidecar):
    both.chmod(0o400)
    tag(both)
    assert stat.S_IMODE(sidecar.stat().st_mode) == 0o600
    sidecar.write_text(packet())
    sidecar.chmod(0o664)
    assert tag(both).added
    assert stat.S_IMODE(sidecar.stat().st_mode) == 0o664


def test_a_folder_that_cannot_be_written_to_is_reported(tag, both, monkeypatch):
    def refuse(*_, **__):
        raise OSError(30, "Read-only file system")

    monkeypatch.setattr("pathlib.Path.touch", refuse)
    assert "both.jpg.xmp: read-only file system" in str(tag(both).error)


@pytest.fixture(scope="module")
def learned(tmp_path_factory):
    """Who is learned from a folder's tags, as the ORL person that each face is most like."""
    plain = tmp_path_factory.mktemp("plain")
    for name, face in {"ANN": ANN, "BOB": BOB}.items():
        photo(plain / name / "1.jpg", face)
    people = eigenfaces.load_faces(plain)

    def learn(path):
        faces = eigenfaces.load_faces(path, from_tags=True)
        gaps = np.abs(faces.images[:, None].astype(float) - people.images).mean(axis=(2, 3))
        return dict(zip(faces.labels, np.take(people.labels, gaps.argmin(axis=1)), strict=True))

    return learn


@pytest.mark.parametrize(("suffix", "orientation"), TURNS)
def test_regions_are_read_for_the_photo_as_stored(learned, tmp_path, suffix, orientation):
    path = photo(tmp_path / "photos" / f"p{suffix}", orientation=orientation)
    faces = ("Name=Ann,Type=Face", ANN), ("Name=Bob,Type=Face", BOB)
    write(path, regions(*faces, orientation=orientation))
    assert learned(path.parent) == {"Ann": "ANN", "Bob": "BOB"}


def test_microsofts_regions_are_read_as_exiv2_writes_them(learned, both):
    x, y, width, height = area(BOB)
    key = "Xmp.MP.RegionInfo/MPRI:Regions"
    commands = [
        f"set {key} XmpText type=Bag",
        f"set {key}[1]/MPReg:PersonDisplayName Bob",
        f"set {key}[1]/MPReg:Rectangle {x - width / 2}, {y - height / 2}, {width}, {height}",
    ]
    exiv2(*(f"-M{each}" for each in commands), both)
    assert learned(both.parent) == {"Bob": "BOB"}


def test_regions_beyond_a_jpegs_first_segment_are_read(learned, both):
    write(both, regions((f"Name=Bob,Type=Face,Description={'x' * 70_000}", BOB)))
    assert b"xmp/extension/" in both.read_bytes()
    assert learned(both.parent) == {"Bob": "BOB"}


@pytest.mark.parametrize("place", ["both.jpg.xmp", "both.xmp", "both.XMP"])
def test_a_sidecar_corrects_the_photos_own_tags(learned, both, place):
    write(both, regions(("Name=Wrong,Type=Face", ANN), ("Name=Bob,Type=Face", BOB)))
    write(both.with_name(place), regions(("Name=Ann,Type=Face", ANN)))
    assert learned(both.parent) == {"Ann": "ANN", "Bob": "BOB"}


@pytest.mark.parametrize(
    "others",
    [
        [("Type=Face", BOB)],
        [("Name=Rex,Type=Pet", BOB)],
        [("Name=Ignored,Type=Face", BOB)],
        [("Name=Bob,Type=Face", BOB), ("Name=Rob,Type=Face", BOB)],
        [("Name=Bob,Type=Face", (0, 0, 0, 220, 290))],
    ],
    ids=["nameless", "pet", "placeholder", "two names", "no face there"],
)
def test_only_a_face_with_one_name_is_learned(learned, both, others):
    write(both, regions(("Name=Ann,Type=Face", ANN), *others))
    assert learned(both.parent) == {"Ann": "ANN"}


def test_a_shared_sidecar_is_learned_from_only_if_it_says_whose_it_is(cli, both):
    write(shared := both.with_suffix(".xmp"), regions(("Name=Ann,Type=Face", ANN)))
    photo(both.with_suffix(".png"), (5, 1, 1.6, 40, 30))
    outcome = cli("train", "--faces", both.parent, "--from-tags")
    assert outcome.code == 1 and "copy it to both.jpg.xmp" in outcome.err
    write(shared, "-SidecarForExtension=JPG")
    assert eigenfaces.load_faces(both.parent, from_tags=True).paths == [both]


def test_training_follows_the_tags_but_keeps_what_was_enrolled(cli, both):
    train = "train", "--faces", both.parent, "--from-tags", "--no-figures", "--json"
    model = both.parent.parent / "models" / "eigenfaces.npz"
    broken = photo(both.with_name("broken.jpg"))
    both.with_name("broken.jpg.xmp").write_text("<x")
    write(both, regions(("Name=Ann,Type=Face", ANN), ("Name=Bob,Type=Face", BOB)))
    assert [each["path"] for each in cli(*train).lines[0]["skipped"]] == [str(broken)]
    write(both, regions(("Name=Anna,Type=Face", ANN)))
    assert cli(*train).code == 0
    assert list(eigenfaces.load(model).names) == ["Anna"]
    assert cli("enroll", "Cy", photo(model.with_name("cy.jpg"), (9, 1, 1.6, 200, 100))).code == 0
    assert "1 photo of Cy" in cli(*train).err


def rewrite(path, source=None, **changes):
    """As photo software does: a new list, rounded, in both schemas, with some names changed."""
    found = read(source or path)["RegionInfo"]
    mwg, microsoft = [], []
    for each in reversed(found["RegionList"]):
        if name := changes.get(each["Name"], each["Name"]):
            x, y, w, h = (round(each["Area"][key], 2) for key in "XYWH")
            x += changes.get("shift", 0) * (name == "Ann")
            mwg.append(f"{{Name={name},Type=Face,Area={{X={x},Y={y},W={w},H={h}}}}}")
            rectangle = f"{x - w / 2}|, {y - h / 2}|, {w}|, {h}"
            microsoft.append(f"{{PersonDisplayName={name},Rectangle={rectangle}}}")
    write(
        path,
        f"-RegionInfo={{RegionList=[{','.join(mwg)}]}}",
        f"-RegionInfoMP={{Regions=[{','.join(microsoft)}]}}",
    )
    exiv2("-M", "set Xmp.xmp.Label Red", path)


def learned_names(path):
    try:
        return sorted(each.name for each in tagged_photos(path)[0])
    except eigenfaces.InputError as error:
        assert "has a face tag with a name" in str(error)
        return []


def retag(path, model, **options):
    """What is added and removed, after which a second run has nothing to write."""
    (done,) = eigenfaces.tag(path, model=model, **options)
    assert not done.error
    files = {each: each.read_bytes() for each in path.parent.iterdir()}
    (again,) = eigenfaces.tag(path, model=model, **options)
    assert not (again.added or again.removed or again.error)
    assert files == {each: each.read_bytes() for each in path.parent.iterdir()}
    return sorted(done.added), sorted(done.removed)


@pytest.fixture(scope="module")
def renamed(family):
    return family.rename("Ann", "Eva")


@pytest.fixture(scope="module")
def without_bob(family):
    return family.remove("Bob")


@pytest.fixture(scope="module")
def without_eva(renamed):
    return renamed.remove("Eva")


@pytest.mark.parametrize("rewritten", [False, True])
def test_our_tags_follow_a_rename_a_removal_and_a_rejection(
    family, renamed, without_eva, both, sidecar, rewritten
):
    assert retag(both, family) == (["Ann", "Bob"], [])
    if rewritten:
        rewrite(sidecar)
        content = sidecar.read_bytes()
        assert retag(both, family) == ([], []) and sidecar.read_bytes() == content
    assert learned_names(both) == []
    assert retag(both, renamed) == (["Eva"], ["Ann"])
    assert names(sidecar) == sorted(read(sidecar)["TagsList"]) == ["Bob", "Eva"]
    assert "Ann" not in sidecar.read_text()
    without = without_eva
    assert retag(both, without) == ([], ["Eva"])
    assert "Eva" not in sidecar.read_text()
    (bob,) = (match for match in without.recognize(both) if match.name)
    assert retag(both, without.with_rejections([Rejection(bob.key, "Bob")])) == ([], ["Bob"])
    assert read(sidecar) == {"Label": "Red"} if rewritten else not sidecar.exists()


def test_clearing_needs_no_model_and_leaves_what_was_there(cli, family, both, sidecar):
    other = shutil.copy(both, both.with_name("other.jpg"))
    write(other, "-IPTC:City=Oslo", "-Subject=beach")
    write(sidecar, regions(("Type=Face", ANN), ("Name=Rex,Type=Pet", BOB)), "-Subject=Bob")
    before = read(sidecar)
    eigenfaces.tag(both.parent, model=family)
    dry = cli("tag", both.parent, "--clear", "--json", "--dry-run")
    assert names(sidecar) == ["Ann", "Bob", "Rex"]
    assert cli("tag", both.parent, "--clear", "--json").lines == dry.lines
    assert [sorted(each["removed"]) for each in dry.lines] == [["Ann", "Bob"]] * 2
    assert sorted(os.listdir(both.parent)) == ["both.jpg", "both.jpg.xmp", "other.jpg"]
    (after := read(sidecar))["RegionInfo"]["RegionList"].sort(key=len)
    assert after == before and "eigenfaces:Written" not in sidecar.read_text()


def test_a_deleted_tag_stays_away_until_the_face_is_known_as_another(
    family, renamed, both, sidecar
):
    place_of_ann = 1 + [match.name for match in family.recognize(both)].index("Ann")
    retag(both, family)
    rewrite(sidecar, Ann=None)
    assert retag(both, family) == retag(both, renamed) == ([], [])
    assert "Ann" not in sidecar.read_text() and "Eva" not in sidecar.read_text()
    retag(both, None, clear=True)
    assert retag(both, family) == (["Bob"], [])
    assert retag(both, renamed.rename("Bob", "Ann")) == (["Ann"], ["Bob"])
    others = family.remove("Ann").rename("Bob", "Ann").enroll("Cy", both, face=place_of_ann)
    assert retag(both, others) == (["Cy"], [])


@pytest.mark.parametrize("field", ["Subject", "TagsList"])
def test_a_deleted_keyword_stays_away_and_an_added_one_stays(family, renamed, both, sidecar, field):
    retag(both, family)
    write(sidecar, f"-{field}-=Ann", f"-{field}+=sea")
    retag(both, renamed)
    assert names(sidecar) == ["Bob", "Eva"] and sorted(read(sidecar)[field]) == ["Bob", "sea"]
    assert not {"Ann", "Eva"} & {*read(sidecar)["Subject"], *read(sidecar)["TagsList"]}


@pytest.mark.parametrize("place", ["both.jpg", "both.xmp", "both.jpg.xmp"])
def test_a_correction_wins_wherever_it_lies_and_is_all_that_is_learned(
    family, without_bob, both, sidecar, place
):
    retag(both, family)
    rewrite(both.with_name(place), sidecar, Ann="Cy")
    assert learned_names(both) == ["Cy"]
    retag(both, family)
    assert names(sidecar) == ["Bob", "Cy"] and "Ann" not in sidecar.read_text()
    retag(both, without_bob)
    assert names(sidecar) == learned_names(both) == ["Cy"]


def test_a_region_that_was_moved_is_a_persons(family, renamed, both, sidecar):
    retag(both, family)
    rewrite(sidecar, shift=0.03)
    assert retag(both, renamed) == ([], [])
    assert names(sidecar) == sorted(read(sidecar)["Subject"]) == ["Ann", "Bob"]
    assert learned_names(both) == ["Ann"]


def test_a_tag_that_was_deleted_in_the_photos_copy_of_our_sidecar_goes(family, both, sidecar):
    retag(both, family)
    write(both, f"-xmp<={sidecar}")
    rewrite(both, Ann=None)
    assert retag(both, family) == ([], ["Ann"]) and learned_names(both) == []
    assert names(sidecar) == ["Bob"]


@pytest.mark.parametrize("place", ["both.jpg", "both.jpg.xmp"])
@pytest.mark.parametrize("name", [None, "Cy"])
def test_a_persons_region_that_we_repeated_follows_their_edit(family, both, sidecar, place, name):
    write(both, regions(("Name=Ann,Type=Face", ANN)))
    assert retag(both, family) == (["Bob"], [])
    if place == "both.jpg" and not name:
        write(both, "-RegionInfo=")
    else:
        rewrite(both.with_name(place), Ann=name)
    assert retag(both, family) == ([], [])
    assert learned_names(both) == names(sidecar)[1:] == ([name] if name else [])


def test_a_name_is_given_once_in_a_photo(family, tmp_path):
    path = photo(tmp_path / "p.jpg", ANN, (1, 2, *BOB[2:]))
    assert retag(path, family) == (["Ann"], [])
    for face in ANN, BOB:
        write(path, regions(("Name=Ann,Type=Face", face)))
        retag(path, family)
        assert names(tmp_path / "p.jpg.xmp") == ["Ann"]


def test_a_name_that_goes_to_another_face_is_listed_as_a_change(family, tmp_path):
    path = photo(tmp_path / "p.jpg")
    swapped = family.rename("Ann", "Eva").rename("Bob", "Ann").rename("Eva", "Bob")
    retag(path, family)
    assert retag(path, swapped) == (["Ann", "Bob"], ["Ann", "Bob"])


def test_a_tag_outlasts_a_batch_with_a_higher_bar_but_not_a_stricter_rule(family, both):
    judged = judge_photos(family, [Photo(both)])
    ((found, matches),) = judged.photos

    def plan(rate, *, named=False, **rule):
        rated = [replace(x, stranger_rate=rate) for x in matches]
        missed = [replace(x, status="unknown", name=None, probably=x.name) for x in rated]
        batch = replace(judged, photos=[(found, rated if named else missed)])
        return tagging.plan_tags(batch, model=family, **rule)

    assert not plan(0.03).changes()
    plan(0.03, named=True).write()
    assert not plan(0.03).changes()
    for stricter in plan(0.03, fdr=0.005), plan(0.03, far=0.01), plan(0.09):
        assert len(stricter.photos[0].removed) == 2


def test_a_face_that_only_a_thorough_search_finds_still_follows_the_model(
    family, renamed, tmp_path
):
    path = photo(tmp_path / "p.jpg")
    retag(path, family)
    judged = judge_photos(renamed, [Photo(path)])
    missed = replace(judged, photos=[(judged.photos[0][0], [])])
    (done,) = tagging.plan_tags(missed, model=renamed).write()
    assert (done.added, done.removed) == (("Eva",), ("Ann",))


def test_an_unreadable_photo_keeps_its_tags(tag, both, sidecar):
    content = tag(both).sidecar.read_bytes()
    both.write_bytes(b"")
    assert tag(both).error and sidecar.read_bytes() == content


@pytest.mark.parametrize("fate", ["gone", "unreadable"])
def test_names_follow_the_model_where_there_is_no_photo_to_read(
    family, renamed, without_eva, both, sidecar, fate
):
    write(both, "-XMP:City=Oslo", "-Subject=sea", regions(("Name=Cy", (0, 0, 0, 220, 290))))
    eigenfaces.tag(both, model=family)
    picture = both.read_bytes()
    both.unlink() if fate == "gone" else both.write_bytes(b"")
    both.with_name("theirs.jpg.xmp").write_text("<x")

    def changes(model, **options):
        done = eigenfaces.tag(both.parent.parent, model=model, **options)
        assert all(bool(each.error) == (fate == "unreadable") for each in done)
        return [(each.added, each.removed) for each in done if each.removed]

    assert changes(renamed) == [(("Eva",), ("Ann",))] and names(sidecar) == ["Bob", "Cy", "Eva"]
    assert changes(without_eva) == [((), ("Eva",))] and changes(without_eva) == []
    assert read(sidecar)["City"] == "Oslo" and read(sidecar)["TagsList"] == ["sea", "Bob"]
    assert "Ann" not in sidecar.read_text() and "Eva" not in sidecar.read_text()
    content = sidecar.read_bytes()
    assert changes(None, clear=True) == [((), ("Bob",))]
    assert not sidecar.exists() if fate == "gone" else names(sidecar) == ["Cy"]
    sidecar.write_bytes(content)
    both.write_bytes(picture)
    assert retag(both, family) == (["Ann"], []) and names(sidecar) == ["Ann", "Bob", "Cy"]


def test_the_tags_of_an_only_person_go_after_a_rename_and_a_removal(without_bob, both, sidecar):
    assert retag(both, without_bob) == (["Ann"], [])
    assert retag(both, without_bob.rename("Ann", "Eva").remove("Eva")) == ([], ["Ann"])
    assert not sidecar.exists()


def test_the_tags_of_people_whom_training_dropped_go(family, both):
    retag(both, family)
    bob = family.faces.select([at for at, name in enumerate(family.labels) if name == "Bob"])
    fewer = eigenfaces.train(replace(bob, labels=["Rob"] * len(bob)))
    assert retag(both, fewer) == (["Rob"], ["Ann", "Bob"])


def test_a_guess_that_was_copied_into_the_photo_is_not_learned_once_cleared(family, both, sidecar):
    retag(both, family)
    rewrite(both, sidecar)
    assert retag(both, None, clear=True) == ([], ["Ann", "Bob"])
    assert learned_names(both) == [] and "RegionInfo" not in read(sidecar)


def test_a_plan_keeps_what_was_written_after_it_was_made(family, both, sidecar):
    plan = tagging.plan_tags(judge_photos(family, [Photo(both)]), model=family)
    assert plan.summary().startswith("2 names to be added and 0 removed, in 1 of 1 photo")
    write(sidecar, regions(("Name=Cy,Type=Face", ANN)))
    assert plan.write()[0].added == ("Bob",) and names(sidecar) == ["Bob", "Cy"]


def test_two_models_of_different_people_tag_at_once(family, both):
    paths = [shutil.copy(both, both.with_name(f"{number}.jpg")) for number in range(6)]
    plans = []
    for at in 0, 3:
        model = eigenfaces.train(family.faces.select([at]))
        ((found, matches),) = (judged := judge_photos(model, [Photo(both)])).photos
        copies = [(replace(found, photo=Photo(path)), matches) for path in paths]
        plans.append(tagging.plan_tags(replace(judged, photos=copies), model=model))
    with ThreadPoolExecutor() as pool:
        list(pool.map(tagging.TagPlan.write, plans))
    assert all(sorted(read(f"{path}.xmp")["Subject"]) == ["Ann", "Bob"] for path in paths)


@pytest.mark.skipif(os.name == "nt", reason="modes and links are POSIX's")
@pytest.mark.parametrize("cause", ["read-only", "link"])
def test_a_protected_sidecar_is_left_with_an_error(tag, both, sidecar, tmp_path, cause):
    if cause == "link":
        sidecar.symlink_to(tmp_path / "elsewhere.xmp")
    sidecar.write_text(packet())
    sidecar.chmod(0o444 if cause == "read-only" else 0o644)
    assert cause in str(tag(both, dry_run=True).error) and cause in str(tag(both).error)
    assert sidecar.read_text() == packet()


@pytest.mark.skipif(os.name == "nt", reason="Windows limits the whole path")
def test_a_name_too_long_for_a_sidecar_stops_no_other_photo(family, both):
    long = shutil.copy(both, both.with_name(f"{'a' * 251}.jpg"))
    failed, done = eigenfaces.tag([long, both], model=family)
    assert "too long" in str(failed.error)
    assert sorted(done.added) == ["Ann", "Bob"]


def test_only_the_changes_are_listed_the_weakest_first(cli, family, both):
    family.save("m.npz")
    eigenfaces.tag(both, model=family)
    photo(both.with_name("a.jpg"), ANN)
    photo(both.with_name("b.jpg"), (5, 6, *BOB[2:]))
    outcome = cli("tag", both.parent, "--model", "m.npz")
    listed = [os.path.basename(line.split()[0]) for line in outcome.out.splitlines()]
    assert listed == ["Photo", "b.jpg", "a.jpg"]
    assert "2 names added and 0 removed, in 2 of 3 photos; expect" in outcome.err


IPTC = {"ObjectName": "Tur", "Urgency": "2", "Category": "A", "SupplementalCategories": "x"}
IPTC |= {"Sub-location": "Bygdøy", "SpecialInstructions": "i", "By-line": "Åse", "City": "Oslo"}
IPTC |= {"By-lineTitle": "t", "Province-State": "p", "Country-PrimaryLocationCode": "NOR"}
IPTC |= {"Country-PrimaryLocationName": "Norge", "OriginalTransmissionReference": "r"}
IPTC |= {"Headline": "h", "Credit": "c", "Source": "s", "CopyrightNotice": "©", "Keywords": "sjø"}
IPTC |= {"Caption-Abstract": "Ved vannet", "Writer-Editor": "w"}
EXIF = {"ImageDescription": "Ved sjøen", "Artist": "Åse", "Copyright": "©", "UserComment": "blå"}


@pytest.mark.parametrize(("group", "fields"), [("IPTC", IPTC), ("EXIF", EXIF)])
def test_exiv2_finds_in_our_sidecar_what_digikam_takes_from_there_alone(
    tag, both, sidecar, group, fields
):
    write(both, *(f"-{group}:{name}={text}" for name, text in fields.items()))
    tag(both)
    shown = exiv2("-PIv" if group == "IPTC" else "-PEv", sidecar).splitlines()
    assert set(fields.values()) <= {line.removeprefix("charset=Unicode ") for line in shown}
    assert len(shown) >= len(fields)


def test_what_exif_outranks_and_what_upsets_darktable_is_not_repeated(tag, tmp_path):
    path = photo(tmp_path / "p.jpg", orientation=6)
    stale = "-XMP-tiff:Orientation#=1", "-XMP:CreateDate=2021:01:01 09:00:00"
    exif = "-EXIF:DateTimeOriginal=1985:06:01 12:00:00", "-EXIF:ImageDescription=SONY DSC"
    write(path, *stale, *exif, "-XMP:DateCreated=2021", "-DerivedFromDocumentID=1", "-Rating=3")
    exiv2("-Mreg darktable http://darktable.sf.net/", "-Mset Xmp.darktable.history_end 4", path)
    lists = {"Subject", "TagsList", "HierarchicalSubject", "RegionInfo"}
    assert read(tag(path).sidecar).keys() - lists == {"Rating"}


def test_what_we_repeated_follows_the_photo_unless_it_was_edited(family, both, sidecar):
    write(both, "-XMP:Title=old", "-XMP:Description=old", "-XMP:City=old")
    retag(both, family)
    write(sidecar, "-XMP:Description=mine", "-XMP:City=")
    write(both, "-XMP:Title=new", "-XMP:Description=new", "-Subject=sea")
    retag(both, family)
    assert read(sidecar)["TagsList"][0] == "sea"
    retag(both, None, clear=True)
    assert read(sidecar) == {"Title": "new", "Description": "mine", "Subject": ["sea"]}


@pytest.mark.parametrize(
    ("theirs", "field", "shown"),
    [
        ("-IPTC:Keywords=a/b", "HierarchicalSubject", "a/b"),
        ("-HierarchicalSubject=Places|Oslo", "HierarchicalSubject", "Places|Oslo"),
        ("-TagsList=Places/Oslo", "TagsList", "Places/Oslo"),
        ("-LastKeywordXMP=Places/Oslo", "HierarchicalSubject", "Places|Oslo"),
    ],
)
def test_the_keyword_list_that_programs_show_has_theirs_and_ours(tag, both, theirs, field, shown):
    write(both, theirs)
    written = read(tag(both).sidecar)
    assert sorted(written[field]) == ["Ann", "Bob", shown]
    assert len(written.get("TagsList", written[field])) == 3


def test_named_regions_come_before_nameless_ones(tag, both):
    write(both, regions(("Type=Face", (0, 0, 0, 220, 290)), ("Type=Face", BOB)))
    listed = read(tag(both).sidecar)["RegionInfo"]["RegionList"]
    assert ["Name" in each for each in listed] == [True, True, False]


def test_regions_that_give_the_upright_size_are_read(learned, tmp_path):
    path = photo(tmp_path / "p.jpg", orientation=6)
    write(path, regions(("Name=Ann,Type=Face", ANN), orientation=6, size=(640, 480)))
    assert learned(path) == {"Ann": "ANN"}


@pytest.fixture(scope="module")
def models(family, renamed):
    return [family, renamed, renamed.remove("Bob")]


@pytest.mark.parametrize("seed", range(3))
def test_any_series_of_edits_settles_and_no_guess_is_learned(models, both, sidecar, seed):
    judged = [tagging.judge_photos(model, [Photo(both)]) for model in models]
    random = np.random.default_rng(seed)
    for _ in range(8):
        place = [both, both.with_suffix(".xmp"), sidecar][random.integers(3)]
        edits = [regions(("Name=Cy,Type=Face", (1, 1, 1, 45, 35))), regions(("Type=Face", BOB))]
        edit = random.choice([*edits, "-Subject+=sea", "-TagsList+=a/b", "-XMP:City=Oslo"])
        write(place, edit, "-Rating=1")
        at = random.integers(4)
        for _ in range(2):
            content = sidecar.exists() and sidecar.read_bytes()
            if at == 3:
                plan = tagging.plan_photos(both, model=None)
            else:
                plan = tagging.plan_tags(judged[at], model=models[at])
            assert not plan.write()[0].error
        assert content == (sidecar.exists() and sidecar.read_bytes())
        assert {name for name, _ in Tags(both, Namesakes()).faces} <= {"Cy"}
        absent = [["Eva"], ["Ann"], ["Ann", "Bob"], ["Ann", "Bob", "Eva"]][at]
        assert not any(name.encode() in (content or b"") for name in absent)

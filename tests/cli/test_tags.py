"""Face tags, with ExifTool and Exiv2 as the other programs."""

import json
import os
import shutil
import stat
import subprocess
from functools import cache
from itertools import takewhile

import numpy as np
import pytest
from helpers import scene, stop_for_lack_of_tool
from PIL import Image

import eigenfaces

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
    return {key: found[key] for key in found.keys() - {"SourceFile", "XMPToolkit"}}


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
    assert after["RegionInfo"]["RegionList"].pop()["Name"] == after["Subject"].pop() == "Bob"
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
    assert [each["Name"] for each in after["RegionInfo"]["RegionList"]] == ["Ann", "Bob"]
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
    "huge": (packet("", " " * 11_000_000), "larger than the limit"),
}


@pytest.mark.parametrize("kind", BROKEN)
def test_a_broken_sidecar_is_left_and_the_other_photos_are_done(cli, family, both, sidecar, kind):
    text, cause = BROKEN[kind]
    family.save("m.npz")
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

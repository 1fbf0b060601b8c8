import csv
import io
import random
import re
import unicodedata

import pytest

from eigenfaces.errors import InputError, Notice
from eigenfaces.io.collections import Photo, list_photos

pytestmark = pytest.mark.filterwarnings("error")  # a notice that no test expects is a failure

AWKWARD = "ab07 ,;|\t\"'#=<$\\/.é李"
CLEAN = "b/1.pgm;Zoë\na/1.pgm;007\na/2.pgm;007\n"


@pytest.fixture
def read(tmp_path):
    """Read a list beside three photos. They are empty: listing never decodes."""
    for name in ("a/1.pgm", "a/2.pgm", "b/1.pgm"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()

    def read(text):
        (tmp_path / "list.csv").write_bytes(text.encode() if isinstance(text, str) else text)
        photos = list_photos(tmp_path / "list.csv")
        return [(photo.path.relative_to(tmp_path).as_posix(), photo.name) for photo in photos]

    return read


FORMS = {
    "clean": CLEAN,
    "commas": CLEAN.replace(";", ","),
    "tabs": CLEAN.replace(";", "\t"),
    "bars": CLEAN.replace(";", "|"),
    "spaces": CLEAN.replace(";", " ; "),
    "header": "path;name\n" + CLEAN,
    "foreign header": "Datei;Wer\n" + CLEAN,
    "title": "Our class, spring\n\npath;label\n" + CLEAN,
    "wide title": "Faces;of;2024\n" + CLEAN,
    "excel hint": "sep=;\n" + CLEAN,
    "comments": "# faces\n" + CLEAN + "# a/3.pgm;007\n",
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 unmarked": CLEAN.encode("utf-16-le"),
    "spaces round quotes": re.sub(r"[^;\n]+", r' "\g<0>"\t ', CLEAN),
    "utf-32": CLEAN.encode("utf-32"),
    "utf-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "blank rows": CLEAN.replace("\n", "\n\n;\n  \n"),
    "empty columns": "".join(f";{line};;\n" for line in CLEAN.splitlines()),
    "backslashes": CLEAN.replace("/", "\\"),
    "dot slash": "".join(f"./{line}\n" for line in CLEAN.splitlines()),
    "decomposed": unicodedata.normalize("NFD", CLEAN),
    "joined": "path;name\nb/1.pgm;Zoë\n\ufeffpath;name\na/1.pgm;007\na/2.pgm;007",
    "parted by spaces": CLEAN.replace(";", " "),
    "aligned by spaces": "path      name\n" + CLEAN.replace(";", "   "),
    "tab before a quote": re.sub(";(.+)", r';\t"\1"', CLEAN),
    "commented out": CLEAN + "#a/2.pgm;Ada\n",
    "R": '"path" "name"\n"1" "b/1.pgm" "Zoë"\n"2" "a/1.pgm" "007"\n"3" "a/2.pgm" "007"',
    "named files": "name,path,label\n1.pgm,b/1.pgm,Zoë\n1.pgm,a/1.pgm,007\n2.pgm,a/2.pgm,007",
    "image size": "path,name,width,height\n" + CLEAN.replace(";", ",").replace("\n", ",92,112\n"),
    "landmarks": "path;label;x1;y1;x2;y2;x3;y3\n" + CLEAN.replace("\n", ";9;8;7;6;5;4\n"),
    "name first": "Zoë,b/1.pgm\n007,a/1.pgm\n007,a/2.pgm",
    "pandas": ",path,label\n0,b/1.pgm,Zoë\n1,a/1.pgm,007\n2,a/2.pgm,007",
    "more columns": "id,name,person,age\n1,b/1.pgm,Zoë,9\n2,a/1.pgm,007,\n3,a/2.pgm,007,8",
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_as_the_clean_list(read, form):
    assert read(FORMS[form]) == [("b/1.pgm", "Zoë"), ("a/1.pgm", "007"), ("a/2.pgm", "007")]


@pytest.mark.parametrize("separator", " ,\t")
def test_a_no_break_space_is_part_of_a_name(read, separator):
    assert read(f"a/1.pgm{separator}Ada\xa0King\n") == [("a/1.pgm", "Ada\xa0King")]


def test_commas_in_names_do_not_hide_the_separator(read):
    assert read("a/1.pgm;Lee, Ann, Jr\n") == [("a/1.pgm", "Lee, Ann, Jr")]


@pytest.mark.parametrize(
    "header", ["name,surname", "First Name,Last Name", "given_name,familyName"]
)
def test_a_surname_is_part_of_the_name(read, header):
    listed = read(f"path,{header}\na/1.pgm,Ada,King\na/2.pgm,Ada,Lee\nb/1.pgm,Cher,")
    assert [name for _, name in listed] == ["Ada King", "Ada Lee", "Cher"]


@pytest.mark.parametrize(
    ("header", "box"),
    [
        ("x,y,width,height", "10,20,30,40"),
        ("H,W,Top,Left", "40,30,20,10"),
        ("bbox_x,bbox_y,bbox_w,bbox_h", "10.2,19.8,30.0,40.0"),
        ("width,height,xmin,ymin,xmax,ymax", "640,480,10,20,40,60"),
    ],
)
def test_a_box_says_which_face_is_meant(read, tmp_path, header, box):
    read(f"path,label,{header}\na/1.pgm,Ann,{box}\na/1.pgm,Bob")
    path = tmp_path / "a/1.pgm"
    expected = [Photo(path, "Ann", (10, 20, 30, 40)), Photo(path, "Bob")]
    assert list_photos(tmp_path / "list.csv") == expected


def test_a_first_person_called_name_is_no_header(read):
    assert read("a/1.pgm;name\nb/1.pgm;label") == [("a/1.pgm", "name"), ("b/1.pgm", "label")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("path;name\n", "line 1: neither this line nor any other names a photo"),
        (CLEAN + "\na/1.pgm\n", "line 5: a/1.pgm has no name"),
        (CLEAN + ";Ada\n", "line 4: the path is missing"),
        (CLEAN + "Total;3\n", "line 4: Total is not an image file"),
        (CLEAN + "a/1.pgm;Lee; Ann\n", "line 4: there is more than a path and a name"),
        ('a/1.pgm;"Ada\na/2.pgm;Ada"\n', "line 1: its quotes do not pair up"),
        ("id,path,star\n1,a/1.pgm,Ada\n", "line 2: there is more than a path and a name"),
        ("path,label,class\na/1.pgm,1,2\na/2.pgm,1,3", "the columns label and class could each"),
        ("x/1.pgm;Ada\nx/2.pgm;Ada\n", "line 1: x/1.pgm is not found .* nor is any other"),
        ("a/1.pgm;Ada\nb/1.pgm;Zoë".encode("cp1252"), "line 2: this is not UTF-8"),
        (CLEAN + "a/1.pgm;#N/A\n", "line 4: a/1.pgm has no name with it, only #N/A"),
        (CLEAN + "a/1.pgm;#REF!\n", "line 4: a/1.pgm has no name"),
        ("#N/A;a/1.pgm\nAda;a/2.pgm", "line 1: a/1.pgm has no name"),
        ("a/1.pgm Ada King\n", "line 1: there is more than a path and a name"),
        ("path,name\na/1.pgm,Lee,Ann\nb/1.pgm,Ray,Bob", "line 2: there is more than"),
        (
            "path,name,person_id\na/1.pgm,Ada,1\nb/1.pgm,Ada,2\na/2.pgm,Ada,2",
            "name and person_id could each",
        ),
        ("Datei;Name;Vorname\na/1.pgm;King;Ada\nb/1.pgm;King;Bob", "Name and Vorname could"),
        (
            "name,path,label\nbeach,a/1.pgm,Ada\nparty,a/2.pgm,Ada\nx,b/1.pgm,Bob",
            "name and label could each",
        ),
        ("path,name,x,y,w,h\na/1.pgm,Ada,1,2,,4", "line 2: 1, 2, , 4 is not a box"),
        ("path,name,x,y,w,h\na/1.pgm,Ada,0.1,0.2,0.5,0.5", "line 2: .* four numbers in pixels"),
        (b"PK\x03\x04", "workbook"),
    ],
)
def test_a_bad_list_is_refused_with_its_line_and_cause(read, text, message):
    with pytest.raises(InputError, match=r"list\.csv.*" + message):
        read(text)


def test_a_missing_photo_stays_listed_and_its_line_is_given(read):
    with pytest.warns(Notice, match="line 2: a/9.pgm is not found"):
        assert read("path;name\na/9.pgm;Ada\n" + CLEAN)[0] == ("a/9.pgm", "Ada")


def test_a_missing_first_photo_without_an_extension_is_pointed_out(read):
    with pytest.warns(Notice, match="line 1: subject01.happy is not found"):
        assert len(read("subject01.happy;1\n" + CLEAN)) == 3


def test_paths_are_relative_to_the_list_or_else_the_working_directory(tmp_path, monkeypatch):
    (tmp_path / "lists").mkdir()
    expected = [tmp_path / name for name in ("lists/both.pgm", "here.pgm", "both.pgm")]
    for path in expected:
        path.touch()
    source = tmp_path / "lists/list.txt"
    source.write_text(f"both.pgm;0\nhere.pgm;0\n{expected[2]};1\n", encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    assert [photo.path.absolute() for photo in list_photos(source)] == expected


def test_a_path_is_found_however_its_accents_are_stored(read, tmp_path):
    (tmp_path / "e\u0301.pgm").touch()
    [(path, _)] = read("\u00e9.pgm;Ada")
    assert (tmp_path / path).exists()


@pytest.mark.parametrize("seed", range(25))
def test_whatever_the_csv_module_writes_is_read_back(tmp_path, seed):
    rng = random.Random(seed)

    def text(alphabet):
        return "".join(rng.choices(alphabet, k=rng.randint(1, 8))).strip() or "x"

    expected = []
    for number in range(rng.randint(1, 8)):
        path = tmp_path / f"{text('ab ,;#=李' + chr(39))}{number}{rng.choice(['.jpg', '.sad', ''])}"
        path.touch()
        expected.append(Photo(path, text(AWKWARD) + str(number) + text(AWKWARD)))
    rows = [[photo.path.name, photo.name] for photo in expected]
    rows = rng.choice([[], [["file", "name"]], [["Faces"], [], ["image", "label"]]]) + rows
    step = rng.choice([1, -1])

    written = io.StringIO()
    csv.writer(
        written,
        delimiter=rng.choice(",;\t"),
        lineterminator=rng.choice(["\n", "\r\n", "\n\n"]),
        quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    ).writerows(row[::step] for row in rows)
    source = tmp_path / "list.csv"
    source.write_bytes(written.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"])))
    assert list_photos(source) == expected

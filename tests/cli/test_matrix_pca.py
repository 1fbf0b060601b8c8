"""`pca`, against an SVD and scikit-learn."""

import csv
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

import eigenfaces

pytestmark = pytest.mark.filterwarnings("ignore::eigenfaces.Notice")


@pytest.fixture
def matrix(tmp_path):
    values = np.random.default_rng(0).normal(5, np.arange(1, 31), (8, 30))
    np.save(tmp_path / "m.npy", values)
    return values


@pytest.mark.parametrize("samples", ["rows", "columns"])
def test_the_result_is_that_of_an_svd(cli, matrix, samples):
    done = cli("pca", "m.npy", "--samples", samples, "--components=3", "--output=o.npz", "--json")
    rows = matrix if samples == "rows" else matrix.T
    left, singular, right = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)
    assert done.lines[0] == {
        "samples": len(rows),
        "features": rows.shape[1],
        "components": 3,
        "eigenvalues": pytest.approx(singular[:3] ** 2 / len(rows)),
        "explained": pytest.approx(singular[:3] ** 2 / np.sum(singular**2)),
    }
    with np.load("o.npz") as saved:
        signs = np.sign(np.diag(right[:3] @ saved["loadings"]))
        assert_allclose(saved["loadings"], right[:3].T * signs, atol=1e-10)
        assert_allclose(saved["scores"], left[:, :3] * singular[:3] * signs, atol=1e-10)


@pytest.mark.parametrize(("dtype", "tolerance"), [("f8", 1e-10), ("f4", 1e-5), ("u2", 1e-10)])
def test_standardising_is_scikit_learns_even_with_a_constant(tmp_path, matrix, dtype, tolerance):
    matrix[:, 4] = 0.1
    values = (matrix + 1000).astype(dtype)
    np.save(tmp_path / "m.npy", values)
    with pytest.warns(eigenfaces.Notice, match="1 feature cannot be standardised.*the first is 5"):
        result = eigenfaces.pca(tmp_path / "m.npy", standardize=True, n_components=4)
    scaler, peer = StandardScaler().fit(values.astype(float)), PCA(4)
    assert_allclose(
        result.scores, peer.fit_transform(scaler.transform(values * np.float64(1))), atol=tolerance
    )
    assert_allclose(result.explained, peer.explained_variance_ratio_, atol=tolerance)
    assert_allclose([result.mean, result.scale], [scaler.mean_, scaler.scale_], atol=tolerance)
    assert not result.loadings[4].any()


def test_a_table_of_genes_keeps_its_names(cli, tmp_path):
    (tmp_path / "g.tsv").write_text("gene\t$a$\tb\nTP53\t1\t7\nMYC\t9\t1\nAKT1\t2\t2\n")
    done = cli("pca", "g.tsv", "--samples", "columns", "--output", "o.npz", "--figures", "plots")
    assert "2 samples in columns ($a$, b), of 3 features (TP53, MYC, AKT1)" in done.err
    assert "divide by n = 2" in done.out
    assert done.out.splitlines()[2].split()[:5] == ["1", "25", "100.00%", "100.00%", "MYC"]
    with np.load("o.npz") as saved:
        assert_array_equal(saved["sample_names"], ["$a$", "b"])
        assert_array_equal(saved["feature_names"], ["TP53", "MYC", "AKT1"])
    assert {path.name for path in (tmp_path / "plots").iterdir()} == {"scree.png", "scores.png"}


def test_a_first_row_of_numbers_is_asked_about_and_the_options_settle_it(cli, tmp_path):
    (tmp_path / "h.csv").write_text("strain,0,2,24\np,1,7,3\nq,9,1,4\nr,2,2,8\n")
    done = cli("pca", "h.csv")
    assert (done.code, "(`--header` or `--no-header`)" in done.err) == (1, True)
    assert (
        "3 samples in rows (p, q, r), of 3 features (0, 2, 24)"
        in cli("pca", "h.csv", "--header").err
    )
    assert "4 samples in rows (strain, p, q, r)" in cli("pca", "h.csv", "--no-header").err


def test_the_notice_names_the_columns_that_were_used_and_left_out(cli, tmp_path):
    rows = [["gene", "Chr", "Length", "age", *"abcdefghij"]]
    rows += [[f"g{at}", "1;1", *range(at, at + 12 * (at + 1), at + 1)] for at in range(3)]
    (tmp_path / "c.tsv").write_text("\n".join("\t".join(map(str, row)) for row in rows))
    done = cli("pca", "c.tsv", "--samples=columns", "--drop=Length", "--drop=4")
    assert "10 samples in columns (a, b, c, d, e, f, g, h and 2 more)" in done.err
    assert "not analysed: 4 columns (gene, Chr, Length, age)" in done.err


@pytest.mark.parametrize(
    ("flags", "name"), [("--output=o.npz", "o.npz"), ("--figures=.", "scores.png")]
)
def test_only_our_own_files_are_replaced_unasked(cli, matrix, tmp_path, flags, name):
    (tmp_path / name).write_text("mine")
    assert cli("pca", "m.npy", flags).code == 1
    assert (tmp_path / name).read_text() == "mine"
    assert not (tmp_path / "scree.png").exists()
    assert cli("pca", "m.npy", flags, "--replace").code == 0
    assert cli("pca", "m.npy", flags).code == 0


def test_the_input_is_never_replaced(cli, matrix):
    np.savez("m.npz", X=matrix)
    done = cli("pca", "m.npz:X", "--output", "m.npz", "--replace")
    assert (done.code, "is one of the inputs" in done.err) == (1, True)


def test_a_share_and_a_count_together_are_wrong_usage(cli, matrix):
    assert cli("pca", "m.npy", "--variance", 0.5, "--components", 2).code == 2


GROUPS = ["7", "7", "=1", "2", "7", "2", "2", "=1"]


def write_table(path, matrix, groups):
    rows = [["id", *(f"f{at}" for at in range(30)), "kind"]]
    rows += [[f"@s{at}", *row, groups[at]] for at, row in enumerate(matrix)]
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))


@pytest.mark.parametrize("labels", ["kind", "32", "list.txt", "sheet.csv"])
def test_labels_reach_the_table_of_scores_as_text(cli, matrix, tmp_path, labels):
    groups = [each.lstrip("=") for each in GROUPS] if labels == "32" else GROUPS
    write_table(tmp_path / "m.csv", matrix, groups)
    (tmp_path / "list.txt").write_text("\n".join(groups))
    shuffled = (f"@s{at},{groups[at]}\n" for at in (3, 7, 0, 5, 1, 2, 6, 4))
    (tmp_path / "sheet.csv").write_text("sample,condition\n" + "".join(shuffled))
    options = ["--labels", labels, "--components", 2, "--output", "scores.csv"]
    options += ["--drop", "kind"] * ("." in labels)
    assert cli("pca", "m.csv", *options).code == cli("pca", "m.csv", *options).code == 0
    header, *rows = csv.reader((tmp_path / "scores.csv").read_text().splitlines())
    assert header == ["sample", "label", "component_1", "component_2"]
    texts = [[f"'@s{at}", each.replace("=", "'=")] for at, each in enumerate(groups)]
    assert [row[:2] for row in rows] == texts
    scores = np.array([row[2:] for row in rows], float)
    assert_allclose(np.abs(scores), np.abs(PCA(2).fit_transform(matrix)))


def test_labels_that_do_not_fit_are_refused_and_no_input_is_lost(cli, matrix, tmp_path):
    write_table(tmp_path / "m.csv", matrix, list("aabbccdd"))
    (tmp_path / "short.csv").write_text("a\nb\n")
    (tmp_path / "typo.csv").write_text("".join(f"@s{at + 1},x{at % 2}\n" for at in range(8)))
    (tmp_path / "other.csv").write_text("".join(f"{7 - at}.bam,x{at % 2}\n" for at in range(8)))
    (tmp_path / "two.csv").write_text("".join(f"@s{at},@s{7 - at},x\n" for at in range(8)))
    refusals = {
        "--labels other.csv:2": "0 lines for @s0",
        "--labels two.csv": "in two orders",
        "--labels short.csv": "8 samples need a label each",
        "--labels typo.csv": "0 lines for @s0",
        "--labels kind --samples columns": "cannot label them",
        "--labels short.csv --output short.csv --replace": "one of the inputs",
        "--output typo.csv": "left alone",
    }
    for options, message in refusals.items():
        done = cli("pca", "m.csv", *options.split())
        assert (done.code, message in done.err) == (1, True), done.err


def test_a_column_of_totals_is_no_sample(cli, matrix, tmp_path):
    rows = [["gene", *"abcde", "All"]]
    rows += [[f"g{at}", *row, row.sum()] for at, row in enumerate(matrix[:, :5])]
    (tmp_path / "m.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    done = cli("pca", "m.csv", "--samples", "columns")
    assert (done.code, "--drop All" in done.err) == (1, True)
    assert "5 samples" in cli("pca", "m.csv", "--samples", "columns", "--drop", "All").err


def test_each_group_has_its_own_points(matrix, tmp_path, monkeypatch):
    drawn = []
    monkeypatch.setattr("eigenfaces.plots.style.save", lambda each, *_, **__: drawn.append(each))
    result = eigenfaces.pca(tmp_path / "m.npy", labels=GROUPS, n_components=2)
    result.save_figures(tmp_path)
    (axes,) = drawn[1].axes
    names = [text.get_text() for text in axes.get_legend().get_texts()]
    assert sorted(names) == ["2", "7", "=1"]
    for name, line in zip(names, axes.lines, strict=True):
        assert_allclose(line.get_xydata(), result.scores[np.equal(GROUPS, name)])


def test_the_largest_loadings_are_named(cli, matrix, tmp_path):
    write_table(tmp_path / "m.csv", matrix, list("aabbccdd"))
    rows = cli("pca", "m.csv", "--components", 2).out.splitlines()[2:]
    for row, component in zip(rows, PCA(2).fit(matrix).components_, strict=True):
        largest = np.argsort(-np.abs(component))[:3]
        named = re.findall(r"f(\d+) \((\S+)\)", row)
        assert [int(at) for at, _ in named] == list(largest)
        assert_allclose([float(x) for _, x in named], component[largest], atol=0.006)


def test_the_variances_convert_as_the_manual_says(matrix, tmp_path):
    plain, standard = (
        eigenfaces.pca(tmp_path / "m.npy", standardize=each, n_components=3).eigenvalues
        for each in (False, True)
    )
    assert_allclose(plain * 8 / 7, PCA(3).fit(matrix).explained_variance_)
    assert_allclose(standard, np.linalg.eigvalsh(np.corrcoef(matrix.T))[::-1][:3])
    scaled = StandardScaler().fit_transform(matrix)
    assert_allclose(standard * 8 / 7, PCA(3).fit(scaled).explained_variance_)


@pytest.mark.parametrize("separator", [", ", " "])
def test_a_sheet_is_read_by_its_names_however_it_is_typed(tmp_path, separator):
    (tmp_path / "m.csv").write_text("id,a,b\np,1,7\nq,9,1\nr,2,2\n")
    (tmp_path / "sheet.txt").write_text("r,old\np,young\nq,old\n".replace(",", separator))
    result = eigenfaces.pca(tmp_path / "m.csv", labels=tmp_path / "sheet.txt")
    assert result.labels == ["young", "old", "old"]


def test_a_column_of_labels_given_by_number_is_counted_once(cli, tmp_path):
    (tmp_path / "m.csv").write_text("a,b,kind\n1,7,x\n9,1,y\n2,2,x\n")
    done = cli("pca", "m.csv", "--labels", 3)
    assert "3 samples in rows, of 2 features (a, b); not analysed: 1 column" in done.err

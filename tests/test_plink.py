import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from bed_reader import open_bed, to_bed
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import cross_val_score

from singleindex import (
    ForwardScreen,
    SingleIndexClassifier,
    SingleIndexRegressor,
    SingleIndexRegressorCV,
    from_json,
    open_plink,
    split_pvalues,
)
from singleindex._cli.main import main


def write(folder, rows=403, columns=700, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.binomial(2, np.geomspace(0.5, 0.002, columns), (rows, columns)).astype(float)
    X[:, 11] = np.where(rng.random(rows) < 0.005, X[:, 12], X[:, 10])
    y = X[:, 10] - X[:, 100] + rng.normal(size=rows)
    X[rng.random(X.shape) < 0.02] = np.nan
    properties = {
        "iid": [f"{i:04}" for i in range(rows)],
        "sid": [f"rs{j}" for j in range(columns)],
        "chromosome": np.where(np.arange(columns) < 50, "1", "X"),
        "bp_position": 1000 * np.arange(1, columns + 1),
    }
    to_bed(folder / "calls.bed", X, properties)
    return folder / "calls.bed", X, y


def assert_same(model, other):
    assert_array_equal(model.support_, other.support_)
    assert_allclose(model.marginal_effects_, other.marginal_effects_, atol=1e-9)
    assert_allclose(model.marginal_stderr_, other.marginal_stderr_, atol=1e-9)
    assert_allclose(model.inclusion_probabilities_, other.inclusion_probabilities_, atol=1e-6)


@pytest.mark.parametrize("rows", [400, 401, 402, 403, 41])
def test_a_file_gives_the_model_of_its_array(tmp_path, rows):
    path, X, y = write(tmp_path, rows, seed=rows)
    assert_array_equal(np.asarray(open_plink(path)), X)
    model = SingleIndexRegressor().fit(open_plink(path), y)
    assert len(model.support_) == (2 if rows > 100 else 0)
    for dtype, order in ("float32", "F"), ("int8", "F"), ("int8", "C"):
        assert_same(
            model, SingleIndexRegressor().fit(open_bed(path).read(dtype=dtype, order=order), y)
        )


def test_a_real_file_gives_the_model_of_its_array(data_file):
    path = data_file("n3").with_name("plink_sample.bed")
    X = open_bed(path).read()
    y = 2 * np.nan_to_num(X[:, 4]) + np.random.default_rng(0).normal(size=len(X))
    model = SingleIndexRegressor().fit(open_plink(path), y)
    assert model.support_.size
    assert_array_equal(model.feature_names_in_, open_bed(path).sid)
    for dtype in "float32", "int8":
        assert_same(model, SingleIndexRegressor().fit(open_bed(path).read(dtype=dtype), y))


@pytest.mark.parametrize("given", ["shuffled", "repeated", "weights", "groups", "dask", "columns"])
def test_parts_of_a_file_and_further_arguments(tmp_path, given):
    path, X, y = write(tmp_path)
    rng, rows, columns = np.random.default_rng(1), np.arange(403), np.s_[:]
    rows = {"shuffled": rng.permutation(rows)[:350], "repeated": rows // 2 * 2}.get(given, rows)
    columns = np.arange(0, 700, 2) if given == "columns" else columns
    further = {
        "weights": {"sample_weight": rng.integers(4, size=403)},
        "groups": {"groups": rows // 3},
    }.get(given, {})
    file = open_plink(path.with_suffix(""), chunks=300 if given == "dask" else None)
    file = pickle.loads(pickle.dumps(file[rows, columns]))
    model, other = (
        SingleIndexRegressor().fit(own, y[rows], **further) for own in (file, X[rows][:, columns])
    )
    assert len(model.support_) == 2
    assert_same(model, other)
    assert_allclose(model.predict(file), other.predict(X[rows][:, columns]))


def test_it_serves_folds_paths_and_screens(tmp_path):
    path, X, y = write(tmp_path)
    file = open_plink(path)
    assert_allclose(*(cross_val_score(SingleIndexRegressor(), own, y, cv=2) for own in (file, X)))
    assert_allclose(*(SingleIndexRegressorCV(2).fit(own, y).coef_ for own in (file, X)), atol=1e-3)
    screen = ForwardScreen().fit(file, y)
    assert_array_equal(screen.transform(file), X[:, screen.support_])
    assert_array_equal(file.to_dask(300)[:, 5:9].compute(), X[:, 5:9])
    assert [label.get_text() for label in screen.plot_scores().get_xticklabels()] == ["1", "X"]


def test_names_and_positions_reach_the_results(tmp_path):
    path, _, y = write(tmp_path)
    model = from_json(SingleIndexRegressor().fit(open_plink(path), y).to_json())
    found = model.summary().to_frame().loc["rs100"]
    assert list(found[["chromosome", "position", "allele", "credible_set"]]) == [
        "X",
        101000,
        "A1",
        "rs100",
    ]
    assert "rs100 (X:101000)" in str(model.summary())
    assert model.plot_credible_sets().get_xlabel() == "Chromosome"
    assert split_pvalues(model, open_plink(path), y, n_splits=1).positions[100] == 101000

    bim = path.with_suffix(".bim")
    bim.write_text(bim.read_text().replace("101000\tA1\tA2", "101000\tA2\tA1"))
    with pytest.raises(ValueError, match="counts allele A1 of 'rs100'"):
        model.predict(open_plink(path))


@pytest.mark.parametrize(
    ("suffix", "change", "message"),
    [
        (".bed", lambda old: old[:-1], "truncated"),
        (".bed", lambda old: b"", "not a PLINK"),
        (".bed", lambda old: old[:2] + b"\0" + old[3:], "sample by sample"),
        (".bim", lambda old: old[: old.index(b"X")], "50 SNPs"),
        (".bim", lambda old: old[:-8], "six columns"),
        (".fam", lambda old: old + 4 * b"a b 0 0 0 0\n", "407 samples"),
        (".fam", lambda old: b"", "six columns"),
    ],
)
def test_a_damaged_file_set_is_refused(tmp_path, suffix, change, message):
    path = write(tmp_path)[0].with_suffix(suffix)
    path.write_bytes(change(path.read_bytes()))
    with pytest.raises(ValueError, match=message):
        open_plink(path)


@pytest.mark.parametrize("separator", [" ", "\t", ","])
def test_the_command_line_joins_phenotypes_on_sample_ids(tmp_path, monkeypatch, separator):
    path, _, y = write(tmp_path)
    monkeypatch.chdir(tmp_path)
    table = pd.DataFrame(
        {"IID": open_plink(path).sample_ids, "trait": y, "age": 12 * np.cos(y.argsort())}
    )
    table.loc[5, "trait"] = -9
    table.loc[9, "age"] = np.nan
    shuffled = table.iloc[3:].sample(frac=1, random_state=0)
    shuffled.to_csv("traits.txt", sep=separator, index=False, na_rep="-9")
    common = ["--phenotypes", "traits.txt"]
    main(["fit", "calls.bed", "trait", *common, "--control", "age", "--out", "fit"])
    rows = np.r_[3:5, 6:403]
    expected = SingleIndexRegressor().fit(
        open_plink(path)[rows], y[rows], covariates=table[["age"]].iloc[rows]
    )
    assert_same(from_json(Path("fit/model.json").read_text(encoding="utf-8")), expected)

    main(["predict", "fit/model.json", "calls.bed", *common, "--out", "out.csv"])
    found = pd.read_csv("out.csv", dtype={"IID": str})
    assert_array_equal(found.IID, table.IID[3:])
    assert_allclose(
        found.prediction, expected.predict(open_plink(path)[3:], covariates=table[["age"]][3:])
    )
    with pytest.raises(SystemExit, match="No sample of"):
        main(["fit", "calls.bed", "trait", *common, "--id", "age"])


@pytest.mark.parametrize("options", [[], ["--missing", "0"]])
def test_the_command_line_reads_plinks_case_control_codes(tmp_path, monkeypatch, options):
    path, _, y = write(tmp_path)
    monkeypatch.chdir(tmp_path)
    X, status = open_plink(path), np.where(np.arange(len(y)) < 20, 0, 1 + (y > np.median(y)))
    pd.DataFrame({"IID": X.sample_ids, "ill": status}).to_csv("ill.txt", index=False)
    main(["fit", "calls", "ill", "--phenotypes", "ill.txt", "--out", "fit", *options])
    found = from_json(Path("fit/model.json").read_text(encoding="utf-8"))
    assert_allclose(found.coef_, SingleIndexClassifier().fit(X[20:], status[20:]).coef_)


def test_snps_by_name_and_samples_out_of_order(tmp_path):
    path, _, y = write(tmp_path)
    X = open_plink(path)
    assert_array_equal(X[:, X.snp_names[[7, 2]].tolist()], np.asarray(X)[:, [7, 2]])
    with pytest.raises(ValueError, match="sample IDs as row labels, in another order"):
        SingleIndexRegressor().fit(X, pd.Series(y, X.sample_ids)[::-1])

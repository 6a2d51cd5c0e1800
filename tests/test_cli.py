import io
import re
import subprocess
import sys
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from singleindex import SingleIndexRegressor, from_json
from singleindex._cli.main import main
from singleindex.datasets import make_single_index


@pytest.fixture(scope="module")
def table():
    X, y, _ = make_single_index(120, 5, coef=[0, 1, -1])
    return pd.DataFrame(X.round(4)).add_prefix("x").assign(Yield=y.round(4), site=["a", "b"] * 60)


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def output(line):
        main(line.split())
        return capsys.readouterr().out

    return output


def summary_of(table):
    model = SingleIndexRegressor().fit(
        table.filter(like="x"), table["Yield"], covariates=table[["site"]]
    )
    return f"{model.summary()}\n"


@pytest.mark.parametrize("estimator", ["search", "sieve"])
def test_without_a_file_it_recovers_a_simulation(estimator):
    command = [sys.executable, "-X", "utf8", "-m", "singleindex", "fit", "--estimator", estimator]
    output = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    selected = set(re.findall(r"^x(\d+) ", output, re.MULTILINE))
    assert selected == set(output.splitlines()[0].split(":")[1].split())


WRITERS = {
    "a.csv": lambda table, name: table.to_csv(name, index=False),
    "tabs.txt": lambda table, name: table.to_csv(name, sep="\t"),
    "semicolons.csv.gz": lambda table, name: table.to_csv(name, sep=";", encoding="utf-8-sig"),
    "blank.csv": lambda table, name: table.reindex([*range(60), -1, *range(60, 122)]).to_csv(
        name, index=False
    ),
    "commas.csv --decimal ,": lambda table, name: table.to_csv(name, sep=";", decimal=","),
    "spaces.csv": lambda table, name: table.assign(site=["a ", "b", "a", "b"] * 30).to_csv(name),
    "a.parquet": lambda table, name: table.to_parquet(name),
    "a.xlsx --skip 2": lambda table, name: table.to_excel(name, startrow=2),
    "a.dta": lambda table, name: table.astype({"site": "category"}).to_stata(
        name, write_index=False
    ),
}


@pytest.mark.parametrize("file", WRITERS)
def test_every_format_gives_the_librarys_fit(table, run, file):
    name, _, flags = file.partition(" ")
    WRITERS[file](table, name)
    assert run(f"fit {name} yield --control SITE {flags}") == summary_of(table)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: "Field trial 2020\n" + text, "--skip"),
        (lambda text: text.replace(",", ";").replace(".", ","), "--decimal ,"),
        (lambda text: text.replace("x0", "x1"), "'x1' twice"),
        (lambda text: text.replace("x0", "YIELD"), "any of the columns"),
        (lambda text: text.replace("a\n", "a,\n").replace("b\n", "b,\n"), "end in a separator"),
        (
            lambda text: text + "?,1,1,1,1,1,a\n",
            "'x0' is mostly numbers, but data row 121 holds '\\?'",
        ),
        (lambda text: text.replace("x0", "é").encode("cp1252"), "--encoding"),
        (lambda text: "", "No columns"),
    ],
)
def test_what_is_ambiguous_gets_one_line(table, run, tmp_path, change, message):
    text = change(table.to_csv(index=False, lineterminator="\n"))
    (tmp_path / "a.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    with pytest.raises(SystemExit, match=message) as caught:
        run("fit a.csv yield --control site")
    assert "\n" not in str(caught.value)


def test_the_outputs_and_predictions_from_them(table, run, tmp_path):
    table = table.rename(columns={"x1": "=1+1"}).assign(firm=np.arange(120) % 30)
    table.to_csv("a.csv", index=False)
    printed = run("fit a.csv Yield --control site --group firm --include x4 --out results")
    folder = tmp_path / "results"
    assert "clustered" in printed
    assert (folder / "summary.txt").read_text(encoding="utf-8") == printed
    assert set(pd.read_csv(folder / "estimates.csv")["variable"]) == {
        "'=1+1",
        "x2",
        "x4",
        "site[b]",
    }
    assert all(
        (folder / f"{plot}.png").read_bytes()[1:4] == b"PNG" for plot in ("link", "coef", "path")
    )

    table[["site", "firm", "x4", "x2", "=1+1"]].to_parquet("new.parquet")
    found = pd.read_csv(io.StringIO(run("predict results/model.json new.parquet --keep firm")))
    model = from_json((folder / "model.json").read_text())
    assert list(found) == ["firm", "prediction", "mean_lower", "mean_upper"]
    assert_allclose(
        found["prediction"], model.predict(table.iloc[:, :5], covariates=table[["site"]])
    )


def test_a_closed_pipe_does_not_cost_the_files(table, run, tmp_path, monkeypatch):
    table.to_csv("table.csv", index=False)
    monkeypatch.setattr(sys.stdout, "write", Mock(side_effect=BrokenPipeError))
    with pytest.raises(SystemExit):
        run("fit table.csv Yield --control site --out results")
    assert f"{from_json((tmp_path / 'results/model.json').read_text()).summary()}\n" == summary_of(
        table
    )


def test_labels_that_differ_only_in_case_get_a_warning(table, tmp_path, capsys):
    table.assign(site=["a", "b", "A"] * 40).to_csv(tmp_path / "a.csv")
    main(["fit", str(tmp_path / "a.csv"), "yield", "--control", "site"])
    assert "'a' and 'A' count as different labels" in capsys.readouterr().err


def test_text_gaps_and_fixed_effects_go_in_as_they_are(table, run):
    firm = np.arange(120) // 4
    table = table.assign(
        firm=firm, site=["None", "b"] * 60, Yield=table.Yield + firm + np.arange(120) % 2
    )
    table.loc[::15, "x1"] = np.nan
    table.to_csv("a.csv", index=False, na_rep="?")
    printed = run("fit a.csv yield --control firm --category firm --missing ? --out results")
    table = table.astype({"firm": "category"})
    X = table.drop(columns=["Yield", "firm"])
    model = SingleIndexRegressor().fit(X, table.Yield, covariates=table[["firm"]])
    assert printed == f"{model.summary()}\n" and "site[b]" in printed
    found = pd.read_csv(io.StringIO(run("predict results/model.json a.csv --missing ?")))
    assert_allclose(found["prediction"], model.predict(X, covariates=table[["firm"]]))


def test_a_response_of_text_is_classified(table, run):
    labels = np.where(table["x1"] + table["x0"] / 2 > 0, "=high", "low")
    table.filter(like="x").assign(level=labels).to_csv("a.csv")
    assert "SingleIndexClassifier" in run("fit a.csv level --out results")
    found = pd.read_csv(io.StringIO(run("predict results/model.json a.csv")))
    assert np.mean(found["prediction"].str.removeprefix("'") == labels) > 0.9
    assert set(found["prediction"]) == {"'=high", "low"}


def test_counts_quantiles_and_survival(table, run):
    rng, X = np.random.default_rng(0), table.filter(like="x")
    years = rng.uniform(1, 3, 120)
    X.assign(years=years, n=rng.poisson(years * np.exp(X["x1"]))).to_csv("a.csv")
    data = pd.read_csv("a.csv")
    model = SingleIndexRegressor(loss="poisson").fit(data[list(X)], data.n, exposure=data.years)
    assert run("fit a.csv n --loss poisson --exposure years --out a") == f"{model.summary()}\n"
    found = pd.read_csv(io.StringIO(run("predict a/model.json a.csv --exposure years")))
    assert_allclose(found["prediction"], model.predict(X, exposure=years))
    assert "quantile, 0.8" in run("fit a.csv n --quantile 0.8 --drop years")

    times, died = rng.exponential(np.exp(-1.5 * X["x2"])), rng.random(120) < 0.8
    X.assign(days=times, died=died).to_csv("b.csv")
    assert "Hazard ratios" in run("fit b.csv days --event died --out b")
    found = pd.read_csv(io.StringIO(run("predict b/model.json b.csv --time 1")))
    assert np.corrcoef(found["survival at 1"], X["x2"])[0, 1] < -0.9


def test_several_indices_and_classes(table, run):
    X = table.filter(like="x")
    X.assign(y=X.x0**2 + X.x1 + table.Yield / 100).to_csv("a.csv")
    assert "Indices" in run("fit a.csv y --estimator multi --out a")
    X.assign(y=pd.cut(X.x0 + X.x1 / 3, 3, labels=list("abc"))).to_csv("b.csv")
    assert "MultiIndexClassifier" in run("fit b.csv y --out b")
    found = pd.read_csv(io.StringIO(run("predict b/model.json b.csv")))
    assert_allclose(found.filter(like="probability").sum(axis=1), 1)

import ast
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from singleindex.datasets import make_single_index

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"```python\n(.*?)```\n(?:\n```text\n(.*?)```)?", re.DOTALL)


def read(path):
    return path.read_text(encoding="utf-8")


@pytest.mark.parametrize("page", [p for p in PAGES if BLOCK.search(read(p))], ids=lambda p: p.name)
def test_code_blocks_print_what_the_page_shows(page, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for code, shown in BLOCK.findall(read(page)):
        exec(code, names)
        assert capsys.readouterr().out == shown


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", read(page))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_api_page_is_current():
    assert runpy.run_path(str(ROOT / "docs/make_api.py"))["render"]() == read(ROOT / "docs/api.md")


def imported_folders(path):
    if path.suffix != ".py":
        return re.findall(r'#include "singleindex/(\w+)/', read(path))
    nodes = [node for node in ast.walk(ast.parse(read(path))) if isinstance(node, ast.ImportFrom)]
    return [node.module.split(".")[0] for node in nodes if node.level == 2]


@pytest.mark.parametrize("source", ["cpp/singleindex", "python/singleindex"])
def test_imports_follow_the_architecture_page(source):
    table = read(ROOT / "docs/architecture.md").split(f"| `{source}/` |")[1].split("\n\n")[0]
    order = re.findall(r"^\| `(\w+)/`", table, re.MULTILINE)
    files = [path for path in (ROOT / source).glob("*/*") if path.suffix in (".py", ".cpp", ".hpp")]
    assert {path.parent.name for path in files} == set(order)
    for path in files:
        later = order[order.index(path.parent.name) + 1 :]
        assert not set(imported_folders(path)) & set(later), path


def fit_csv(*arguments):
    command = [sys.executable, "-X", "utf8", ROOT / "examples/fit_csv.py", *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


def selected(output):
    return set(re.findall(r"^x(\d+) ", output, re.MULTILINE))


@pytest.mark.parametrize("estimator", ["search", "sieve"])
def test_the_example_recovers_its_simulation(estimator):
    output = fit_csv("--estimator", estimator).stdout
    assert selected(output) == set(output.splitlines()[0].split(":")[1].split())


def test_the_example_reads_a_spreadsheet_export(tmp_path):
    X, y, _ = make_single_index(100, 6, coef=[0, 1, -1])
    table = pd.DataFrame(X).add_prefix("x").assign(y=y, site=["a", "b"] * 50)
    file, image = tmp_path / "data.csv", tmp_path / "link.png"
    table.to_csv(file, sep=";", decimal=",", encoding="utf-8-sig")
    assert "--sep" in fit_csv(file, "y").stderr
    options = "--sep", ";", "--decimal", ",", "--control", "site", "--plot", image
    assert selected(fit_csv(file, "y", *options).stdout) == {"1", "2"}
    assert image.read_bytes().startswith(b"\x89PNG")

import ast
import re
import runpy
from pathlib import Path

import pytest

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


@pytest.mark.parametrize("script", sorted(ROOT.glob("examples/*.py")), ids=lambda p: p.name)
def test_an_example_gives_its_page(script, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    render = runpy.run_path(str(ROOT / "docs/make_examples.py"))["render"]
    assert render(script, tmp_path) == read(ROOT / f"docs/examples/{script.stem}.md")


@pytest.mark.parametrize(
    "page", [*PAGES, *sorted(ROOT.glob("docs/examples/*.md"))], ids=lambda page: page.name
)
def test_links_resolve(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", read(page))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_api_page_is_current():
    assert runpy.run_path(str(ROOT / "docs/make_api.py"))["render"]() == read(ROOT / "docs/api.md")


def imported_folders(path):
    if path.suffix != ".py":
        return re.findall(r'#include "singleindex/(\w+)/', read(path))
    nodes = [node for node in ast.walk(ast.parse(read(path))) if isinstance(node, ast.ImportFrom)]
    return [node.module.split(".")[0] for node in nodes if node.level == 2 and node.module]


@pytest.mark.parametrize("source", ["cpp/singleindex", "python/singleindex"])
def test_imports_follow_the_architecture_page(source):
    table = read(ROOT / "docs/architecture.md").split(f"| `{source}/` |")[1].split("\n\n")[0]
    order = re.findall(r"^\| `(\w+)/`", table, re.MULTILINE)
    files = [path for path in (ROOT / source).glob("*/*") if path.suffix in (".py", ".cpp", ".hpp")]
    assert {path.parent.name for path in files} == set(order)
    for path in files:
        later = order[order.index(path.parent.name) + 1 :]
        assert not set(imported_folders(path)) & set(later), path

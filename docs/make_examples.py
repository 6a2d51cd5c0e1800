"""Writes a page, with its output and figures, from each script in examples/."""

import contextlib
import io
import os
import re
import tempfile
from pathlib import Path
from typing import Any

from matplotlib import pyplot

DOCS = Path(__file__).resolve().parent
SCRIPTS = sorted((DOCS.parent / "examples").glob("*.py"))


def render(script: Path, images: Path) -> str:
    """Runs the script's cells in the current folder."""
    parts, names, figures = [], dict[str, Any](), 0
    pyplot.close("all")
    for cell in script.read_text(encoding="utf-8").split("# %%")[1:]:
        kind, text = cell.split("\n", 1)
        if kind.strip():
            parts.append(re.sub(r"^# ?", "", text, flags=re.MULTILINE).strip())
            continue
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(text, names)
        parts.append(f"```python\n{text.strip()}\n```")
        parts += [f"```text\n{printed.getvalue()}```"] * bool(printed.getvalue())
        for figure in map(pyplot.figure, pyplot.get_fignums()):
            name, ax = f"{script.stem}_{(figures := figures + 1)}.png", figure.axes[0]
            figure.savefig(images / name, dpi=100)
            about = " against ".join(filter(None, [ax.get_ylabel(), ax.get_xlabel()]))
            parts.append(f"![{' '.join(re.sub(r'[][]', ' ', about).split())}](../images/{name})")
        pyplot.close("all")
    parts.append(f"The script is [`examples/{script.name}`](../../examples/{script.name}).")
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for script in SCRIPTS:
            page = render(script, DOCS / "images")
            (DOCS / "examples" / f"{script.stem}.md").write_text(page, encoding="utf-8")
        os.chdir(DOCS)

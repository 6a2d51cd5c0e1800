"""Writes api.md from the docstrings."""

import inspect
import re
from pathlib import Path
from typing import Any

import singleindex
from singleindex._estimators.base import SingleIndexModel

PAGE = Path(__file__).with_name("api.md")
SECTION = re.compile(r"^(\w+)\n-{3,}\n", re.MULTILINE)


def _signature(name: str, item: Any) -> str:
    signature = inspect.signature(item)
    shown = [
        p.replace(annotation=p.empty) for p in signature.parameters.values() if p.name != "self"
    ]
    return f"`{name}{inspect.Signature(shown)}`"


def _entry(text: str) -> str:
    head, *body = (line.strip() for line in text.splitlines())
    name, _, kind = head.partition(" : ")
    kind, meaning = f" ({kind})" if kind else "", " ".join(body)
    return f"- `{name}`{kind}" + (f": {meaning}" if meaning else "")


def _describe(item: Any) -> list[str]:
    intro, *sections = SECTION.split(inspect.cleandoc(item.__doc__))
    parts = [intro.strip()]
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        entries = re.split(r"\n(?=\S)", body.strip())
        parts += [f"**{title}**", "\n".join(map(_entry, entries))]
    return parts


def _methods(kind: type, stop_at: tuple[type, ...]) -> list[str]:
    parts, seen = [], set()
    for owner in kind.__mro__:
        if owner in stop_at or not owner.__module__.startswith("singleindex"):
            continue
        for name in vars(owner):
            # scikit-learn generates the set_*_request methods.
            method = None if name.startswith(("_", "set_")) else getattr(owner, name)
            if inspect.isroutine(method) and name not in seen:
                seen.add(name)
                parts += [f"### {_signature(name, method)}", *_describe(method)]
    return parts


def render() -> str:
    public = {name: getattr(singleindex, name) for name in singleindex.__all__}
    public["datasets.make_single_index"] = singleindex.datasets.make_single_index
    parts = ["# API reference", "Written from the docstrings by `docs/make_api.py`."]
    parts += ["## Every estimator", *_describe(SingleIndexModel), *_methods(SingleIndexModel, ())]

    def is_called(item: Any) -> bool:
        return inspect.isfunction(item) or hasattr(item, "fit")

    for name, item in sorted(public.items(), key=lambda pair: not is_called(pair[1])):
        if callable(item):
            call = [_signature(name, item)] if is_called(item) else []
            parts += [f"## {name}", *call, *_describe(item)]
            parts += _methods(item, (SingleIndexModel,)) if inspect.isclass(item) else []
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")

"""The kinds of entry that a schema is made of. Each writes plain data, and checks what it reads."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np


class Codec(Protocol):
    def write(self, value: Any) -> object: ...

    def read(self, plain: object, where: str) -> Any:
        """Raises ValueError, naming the entry, if `plain` is not of this kind."""


def require(condition: object, problem: str) -> None:
    if not condition:
        raise ValueError(problem)


@dataclass(frozen=True)
class Scalar:
    kind: type

    def write(self, value: Any) -> object:
        return self.kind(value)

    def read(self, plain: object, where: str) -> Any:
        value = float(plain) if self.kind is float and type(plain) is int else plain
        require(type(value) is self.kind, f"{where} is not of type {self.kind.__name__}")
        require(not isinstance(value, float) or math.isfinite(value), f"{where} is not finite")
        return value


@dataclass(frozen=True)
class Choice:
    allowed: tuple[str, ...]

    def write(self, value: str) -> object:
        return value

    def read(self, plain: object, where: str) -> Any:
        require(plain in self.allowed, f"{where} is not one of {self.allowed}")
        return plain


@dataclass(frozen=True)
class Array:
    dtype: type[np.generic]
    dimensions: int = 1

    def write(self, value: Any) -> object:
        return value.tolist()

    def read(self, plain: object, where: str) -> Any:
        array, kind = np.array(plain), np.dtype(self.dtype).kind
        kinds = "if" if kind == "f" else kind
        fits = array.size == 0 or (array.dtype.kind in kinds and np.isfinite(array).all())
        require(isinstance(plain, list) and fits, f"{where} is not a list of finite numbers")
        array = array.reshape((0,) * self.dimensions) if plain == [] else array
        require(array.ndim == self.dimensions, f"{where} is misshapen")
        return array.astype(self.dtype)


class Gappy:
    """A list of numbers in which null stands for NaN."""

    def write(self, value: Any) -> object:
        return [None if math.isnan(item) else item for item in value.tolist()]

    def read(self, plain: object, where: str) -> Any:
        return np.array(Items(Nullable(Scalar(float))).read(plain, where), dtype=np.float64)


class Texts:
    """An array of strings."""

    def write(self, value: Any) -> object:
        return value.tolist()

    def read(self, plain: object, where: str) -> Any:
        return np.array(Items(Scalar(str)).read(plain, where), dtype=object)


@dataclass(frozen=True)
class Nullable:
    codec: Codec

    def write(self, value: Any) -> object:
        return None if value is None else self.codec.write(value)

    def read(self, plain: object, where: str) -> Any:
        return None if plain is None else self.codec.read(plain, where)


@dataclass(frozen=True)
class Items:
    codec: Codec
    count: int | None = None

    def write(self, value: Any) -> object:
        return [self.codec.write(item) for item in value]

    def read(self, plain: object, where: str) -> Any:
        if not isinstance(plain, list):
            raise ValueError(f"{where} is not a list")
        require(self.count in (None, len(plain)), f"{where} has the wrong length")
        return tuple(self.codec.read(item, where) for item in plain)


@dataclass(frozen=True)
class Renamed:
    """An entry of a record whose attribute has another name than its key."""

    attribute: str
    codec: Codec


@dataclass(frozen=True)
class Optional:
    """An entry that a file may lack. What it fills then keeps its default."""

    codec: Codec

    def write(self, value: Any) -> object:
        return self.codec.write(value)

    def read(self, plain: object, where: str) -> Any:
        return self.codec.read(plain, where)


class Record:
    def __init__(self, build: Callable[..., object], /, **entries: Codec | Renamed) -> None:
        self._build = build
        self._entries = {
            key: entry if isinstance(entry, Renamed) else Renamed(key, entry)
            for key, entry in entries.items()
        }

    def extended(self, build: Callable[..., object], /, **entries: Codec) -> "Record":
        return Record(build, **self._entries, **entries)

    def write(self, value: Any) -> object:
        return {
            key: entry.codec.write(getattr(value, entry.attribute))
            for key, entry in self._entries.items()
        }

    def read(self, plain: object, where: str) -> Any:
        if not isinstance(plain, dict):
            raise ValueError(f"{where} is not an object")
        entries = {
            key: entry
            for key, entry in self._entries.items()
            if key in plain or not isinstance(entry.codec, Optional)
        }
        odd = sorted(set(plain) ^ set(entries))
        require(not odd, f"{where} lacks or adds {odd}")
        return self._build(
            **{
                entry.attribute: entry.codec.read(plain[key], f"{where}.{key}")
                for key, entry in entries.items()
            }
        )


@dataclass(frozen=True)
class Either:
    """The first record if the key is there, and else the second. It writes the first."""

    key: str
    first: Record
    second: Record

    def write(self, value: Any) -> object:
        return self.first.write(value)

    def read(self, plain: object, where: str) -> Any:
        has_key = isinstance(plain, dict) and self.key in plain
        return (self.first if has_key else self.second).read(plain, where)

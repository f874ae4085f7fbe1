"""Keywords as the drawing options that the library declares."""

import atexit
import difflib
import os
import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from . import _native
from .errors import OptionError
from .keywords import Options

DECLARED = {option["name"]: option for option in _native.options()}
# What stands between the numbers of one value, where it is not a comma.
SEPARATORS = {"WxH": "x", "PAPER": "x", "A:B|auto": ":", "LIST": ":"}

_cache: bool | Path = True


def use_cache(cache: bool | str | os.PathLike[str]) -> None:
    """Chooses this process's cache on disk: the user's (True, the default), a folder, or none.

    With none, a `Model` still keeps in memory what has been computed of it.
    """
    global _cache
    _cache = cache if isinstance(cache, bool) else Path(cache).absolute()


def _settle() -> None:
    _native.wait_until_idle()
    _native.flush()


atexit.register(_settle)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_settle)


def _text(option: "_native.Declaration", value: Any) -> str:
    if isinstance(value, str | os.PathLike):
        return str(os.fspath(value))
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, int | float | np.number):
        return str(value)
    if isinstance(value, Mapping | bytes) or not isinstance(value, Iterable):
        raise TypeError(f"{option['name']} cannot be a {type(value).__name__}")
    separator = SEPARATORS.get(option["value_name"], ",")
    return separator.join(_text(option, item) for item in value)


def _texts(option: "_native.Declaration", value: Any) -> list[str]:
    """The value as the command line would spell it, a text for each time that it is given."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    is_bool = isinstance(value, bool | np.bool_)
    if value is None or (is_bool and not value and option["implied"]):
        return []
    if option["is_switch"] and not is_bool:
        raise TypeError(f"{option['name']} must be True or False")
    if is_bool and option["implied"]:
        return [option["implied"]]
    if not option["repeats"]:
        return [_text(option, value)]
    if isinstance(value, str):
        return value.split(",") if option["has_commas"] else [value]
    if isinstance(value, Mapping):
        return [f"{key}={_text(option, item)}" for key, item in value.items()]
    items = list(value) if isinstance(value, Iterable) else [value]
    if not items and option["name"] == "only":
        raise OptionError("only=[] leaves no part to draw")
    return [_text(option, item) for item in items]


def spell(options: Mapping[str, Any]) -> dict[str, list[str]]:
    for name in options.keys() - DECLARED.keys():
        near = difflib.get_close_matches(name, DECLARED, n=1)
        hint = f"did you mean {near[0]!r}?" if near else "help(drypoint.draw) lists them"
        raise TypeError(f"no option is called {name!r}; {hint}")
    return {name: _texts(DECLARED[name], value) for name, value in options.items()}


def prepare(options: Mapping[str, Any]) -> _native.Settings:
    """Checks the options and loads their style."""
    texts = [(name, text) for name, own in spell(options).items() for text in own]
    return _native.Settings(texts, _cache)


def describe(option: "_native.Declaration") -> str:
    """An option's help, with its values, and with other options named as keywords."""
    text = re.sub(
        r"--([a-z][a-z-]*)", lambda flag: f"`{flag[1].replace('-', '_')}`", option["help"]
    )
    facts = []
    if option["choices"]:
        facts.append(", ".join(option["choices"]))
    if option["range"]:
        facts.append("{:g} to {:g}".format(*option["range"]))
    if option["default"] and not option["is_switch"]:
        facts.append(f"default: {','.join(option['default'])}")
    return f"{text} [{'; '.join(facts)}]" if facts else text


def reference() -> str:
    """Every option, as the end of a docstring."""
    sections: dict[str, list[str]] = {}
    for name, option in DECLARED.items():
        head = f"{name} ({option['value_name']})" if option["value_name"] else name
        entry = textwrap.fill(
            f"{head}: {describe(option)}", 96, initial_indent=" " * 8, subsequent_indent=" " * 12
        )
        sections.setdefault(option["heading"], []).append(entry)
    return "".join(f"\n    {title}:\n" + "\n".join(own) + "\n" for title, own in sections.items())


class Settings(Mapping[str, Any]):
    """Options that have been checked, to keep or to pickle: `drypoint.draw(model, **settings)`."""

    def __init__(self, **options: Unpack[Options]) -> None:
        self._options: dict[str, Any] = dict(options)
        self.views: tuple[str, ...] = tuple(prepare(options).views)
        """The names of the views that they ask for."""

    def __getitem__(self, name: str) -> Any:
        return self._options[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._options)

    def __len__(self) -> int:
        return len(self._options)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Settings) and spell(self) == spell(other)

    def __repr__(self) -> str:
        return f"Settings({', '.join(f'{name}={value!r}' for name, value in self.items())})"

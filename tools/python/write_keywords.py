"""Prints drypoint/keywords.py, from the options that the installed package declares."""

import textwrap
from typing import Any

from drypoint.settings import DECLARED, SEPARATORS, describe

HEAD = '''"""The types of the keywords. `tools/test-python --keywords` writes this file."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, Literal, TypedDict

import numpy.typing as npt

Numbers = Sequence[float] | npt.NDArray[Any]


class Options(TypedDict, total=False):
    """The drawing options. None stands for an option's default."""

'''


def annotation(option: Any) -> list[str]:
    value_name = option["value_name"]
    if option["is_switch"]:
        return ["bool"]
    if option["repeats"]:
        if "=" in value_name:
            return ["str", "Sequence[str]", "Mapping[str, Any]"]
        if option["range"]:
            return ["str", "float", "Sequence[str | float]"]
        return ["str", "Sequence[str | Numbers]" if value_name in SEPARATORS else "Sequence[str]"]
    if option["choices"]:
        words = ", ".join(f'"{choice}"' for choice in option["choices"])
        return [f"Literal[{words}]", *(["bool"] if option["implied"] else [])]
    if "FILE" in value_name:
        return ["str", "PathLike[str]"]
    if "," in value_name or value_name in SEPARATORS:
        return ["str", "Numbers"]
    return ["str"] if value_name in ("NAME", "COLOR") else ["float", "str"]


def source() -> str:
    lines = []
    for name, option in DECLARED.items():
        lines.append(f"    {name}: {' | '.join([*annotation(option), 'None'])}")
        text = textwrap.fill(describe(option).replace("\\", "\\\\").replace('"', "'"), 88)
        lines.append(textwrap.indent(f'"""{text}"""', "    "))
    return HEAD + "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(source(), end="")

import pickle
import runpy
from pathlib import Path
from typing import Any

import pytest
from conftest import BOX, PLAIN, ROOT

import drypoint
from drypoint import keywords


def test_the_keywords_types_follow_the_options() -> None:
    source = runpy.run_path(str(ROOT / "tools/python/write_keywords.py"))["source"]()
    assert Path(keywords.__file__).read_text() == source, "run tools/test-python --keywords"
    for name in drypoint.Options.__annotations__:
        assert f"        {name}" in drypoint.draw.__doc__


def test_every_public_name_is_there() -> None:
    for name in drypoint.__all__:
        assert getattr(drypoint, name).__doc__


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"styel": "ink"}, TypeError, "did you mean 'style'"),
        ({"flat": "no"}, TypeError, "True or False"),
        ({"eye": object()}, TypeError, "eye cannot be"),
        ({"size": (0, 5)}, drypoint.OptionError, "each side is a whole number"),
        ({"eye": (1, 2)}, drypoint.OptionError, "three numbers"),
        ({"fov": float("nan")}, drypoint.OptionError, "give a number from"),
        ({"fov": 30, "ortho": 2}, drypoint.OptionError, "cannot be used with"),
        ({"style": "plain", "detail": 1}, drypoint.OptionError, "would have no effect"),
        ({"style": "pencl"}, drypoint.OptionError, "no style is called"),
        ({"turntable": 3}, drypoint.OptionError, "draw_views"),
        ({"fps": 24}, drypoint.OptionError, "give time"),
        ({"time": 1}, drypoint.ModelError, "no animation"),
        ({"only": []}, drypoint.OptionError, "no part to draw"),
        ({"hide": "lid"}, drypoint.ModelError, "no part matches"),
        ({"device": "no such device"}, drypoint.DeviceError, "no Vulkan device is called"),
    ],
)
def test_wrong_options_raise(options: dict[str, Any], error: type[Exception], message: str) -> None:
    with pytest.raises(error, match=message) as caught:
        drypoint.draw(BOX, **options)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_a_styles_fault_gives_its_line() -> None:
    Path("mine.luau").write_text('layer("pen")\n:selct()')
    with pytest.raises(drypoint.StyleError, match=r"mine\.luau"):
        drypoint.draw(BOX, style=Path("mine.luau"))


def test_settings_are_checked_at_once_and_can_be_pickled() -> None:
    with pytest.raises(drypoint.OptionError):
        drypoint.Settings(detail=2)
    settings = pickle.loads(pickle.dumps(drypoint.Settings(**PLAIN)))
    assert settings == drypoint.Settings(style="plain", view=["iso"], size="240x200")
    assert drypoint.draw(BOX, **settings).encode("svg") == drypoint.draw(BOX, **PLAIN).encode("svg")


def test_a_name_in_a_list_may_hold_a_comma() -> None:
    parts = [drypoint.Mesh(*BOX, name="a,b"), drypoint.Mesh(BOX[0] + 5, BOX[1], name="a")]
    assert drypoint.draw(parts, only=["a,b"], **PLAIN).parts == ["a,b"]

"""Threads, signals, forks and machines with no driver. Most run in an interpreter of their own."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from conftest import INK, PLAIN, python, torus, write_obj

import drypoint

ENDLESS = 'layer("a"):select(function() while true do end end):chain():draw()'


def test_threads_share_a_model_and_get_the_same_bytes() -> None:
    model = drypoint.Model(torus())

    def draw(number: int) -> bytes:
        options = (INK if number % 2 else PLAIN) | {"view": [(30 * (number % 6), 20)]}
        return drypoint.draw(model if number % 3 else torus(), **options).encode("png")

    with ThreadPoolExecutor(12) as pool:
        assert list(pool.map(draw, range(24))) == [draw(number) for number in range(6)] * 4


def test_the_gil_is_released_and_ctrl_c_stops_only_its_own_call() -> None:
    Path("endless.luau").write_text(ENDLESS)
    script = """
        import os, signal, threading, drypoint
        signal.signal(signal.SIGINT, signal.default_int_handler)
        model = drypoint.Model("sample:bracket")
        model.draw(style="plain")
        # The timer's thread runs only if the call lets go of the GIL.
        threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            model.draw(style="endless.luau", style_time_limit=86400)
        except KeyboardInterrupt:
            print(len(model.draw(style="technical").strokes) > 0)
    """
    assert python(script, RAYON_NUM_THREADS="1") == "True\n"


WORKERS = """
    import multiprocessing, sys, threading, drypoint

    def draw(style):
        try:
            kept = model.draw(style=style, size=(200, 200))
        except drypoint.DeviceError as error:
            return str(error)
        fresh = drypoint.draw("ring.obj", style=style, size=(200, 200), crease_angle=30)
        assert fresh.encode("svg") == kept.encode("svg") and kept.depth.any()
        return kept

    model = drypoint.Model("ring.obj")
    if __name__ == "__main__":
        # One call is over at the fork, and another may be under way.
        draw("{before}")
        threading.Thread(target=draw, args=["{before}"]).start()
        styles = ["plain", "technical", "ink"]
        with multiprocessing.get_context("{method}").Pool(2) as pool:
            results = pool.map(draw, styles)
        for style, own in zip(styles, results):
            print(own if isinstance(own, str) else own.encode("png") == draw(style).encode("png"))
"""


@pytest.mark.parametrize(
    ("method", "before", "ink"),
    [("spawn", "ink", "True"), ("fork", "technical", "True"), ("fork", "ink", "`spawn`")],
)
def test_workers_draw_or_say_why_not(method: str, before: str, ink: str) -> None:
    write_obj("ring.obj", torus(300, 150))
    plain, technical, third = python(WORKERS.format(method=method, before=before)).splitlines()
    assert (plain, technical) == ("True", "True") and ink in third


def test_a_fork_while_another_thread_reads_an_image_leaves_no_lock_held() -> None:
    script = """
        import os, signal, threading, drypoint
        first, second = drypoint.draw_views("sample:bracket", style="plain", turntable=2)
        class Stalled:
            def image(self, *_):
                begun.set()
                threading.Event().wait()
        begun, first._origin = threading.Event(), (Stalled(), 0)
        threading.Thread(target=lambda: first.depth, daemon=True).start()
        begun.wait()
        if os.fork() == 0:
            signal.alarm(300)
            os._exit(7 * second.depth.any())
        print(os.waitstatus_to_exitcode(os.wait()[1]))
    """
    assert python(script) == "7\n"


def test_a_forked_child_may_drop_its_parents_things_and_exit() -> None:
    script = """
        import os, sys, drypoint
        model = drypoint.Model("sample:bracket", size=(200, 200))
        drawing = model.draw()
        if os.fork() == 0:
            assert drawing.depth.any() and drawing.encode("png")
            del model, drawing
            sys.exit(7)
        print(os.waitstatus_to_exitcode(os.wait()[1]), model.draw().size)
    """
    assert python(script) == "7 (200, 200)\n"


def test_with_no_driver_plain_and_technical_work_and_ink_names_the_command() -> None:
    script = """
        import drypoint
        for style in ("plain", "technical"):
            drawing = drypoint.draw("sample:bracket", style=style, size=(200, 200))
            assert drawing.ids.any() and drawing.image.min() < 255
            assert all(drawing.encode(own) for own in ("png", "svg", "pdf", "dxf", "json"))
        try:
            drypoint.draw("sample:bracket")
        except drypoint.DeviceError as error:
            print(error)
    """
    said = python(script, VK_DRIVER_FILES="none.json", VK_ICD_FILENAMES="none.json")
    assert "apt install libvulkan1 mesa-vulkan-drivers" in said


def test_only_numpy_is_needed_and_the_cache_is_written_unless_it_is_off() -> None:
    script = """
        import sys
        before = set(sys.modules)
        import drypoint
        assert "numpy" not in sys.modules
        drypoint.use_cache({cache})
        drypoint.draw(([[0, 0, 0], [1, 0, 0], [0, 1, 0]], [[0, 1, 2]]), style="plain")
        new = {{name.partition(".")[0] for name in set(sys.modules) - before}}
        print(sorted(new - sys.stdlib_module_names))
    """
    for cache in (False, True):
        said = python(script.format(cache=cache), DRYPOINT_CACHE="own")
        assert said == "['drypoint', 'numpy']\n"
        assert any(path.is_file() for path in Path("own").rglob("*")) == cache

"""Workers compute what the caller would."""

import importlib.util
import pickle
import subprocess
import sys
import threading
from textwrap import dedent
from typing import Annotated

import pytest
from pydantic import BaseModel, Field

import evotell as et
from evotell.driver.processes.parcel import Parcel
from tests.driver.loop.functions import BOX

HEAD = """
import evotell as et
def run(f, space=et.Box(low=0, high=1, dim=1), **options):
    print(et.minimize(f, space, seed=1, budget=2, **options or {"workers": 1}).f)
"""


def python(folder, code, how="file"):
    (folder / "fit.py").write_text(code := HEAD + dedent(code))
    arguments = {"file": ["fit.py"], "-m": ["-m", "fit"], "-c": ["-c", code], "stdin": ["-"]}[how]
    command = [sys.executable, *arguments]
    return subprocess.run(
        command, cwd=folder, input=code, capture_output=True, text=True, check=False
    )


@pytest.mark.parametrize("how", ["file", "-c", "stdin"])
def test_a_script_with_no_guard_sends_its_globals_and_its_models(tmp_path, how):
    code = """
        import enum, functools
        from typing import Annotated
        lazy import math
        import os
        from pydantic import BaseModel, Field
        type Unit = Annotated[float, Field(ge=0, le=1)]
        NONE = sentinel('NONE')
        class Mode(enum.Enum):
            A, B = 1, 2
        class Model(BaseModel):
            x: Unit
            mode: Mode
        @functools.cache
        def level():
            return LEVEL
        def f(m: OnlyForTypeCheckers, mark=NONE):
            assert mark is NONE and math.isfinite(m.x)
            assert isinstance(m, Model) and m.mode in (Mode.A, Mode.B)
            return level() + int(os.environ["CASE"])
        for LEVEL, os.environ["CASE"] in [(10, "1"), (20, "2")]:
            run(f, et.Params(Model))
    """
    done = python(tmp_path, code, how)
    assert (done.stdout.split(), done.stderr) == (["11.0", "22.0"], "")


def test_changes_to_the_users_own_modules_are_seen(tmp_path):
    (tmp_path / "settings.py").write_text("A = 0\nclass Site:\n    b = 0")
    (tmp_path / "late.py").write_text("TABLE = {'c': 0}")
    model = """
        import threading, settings
        LOCK, MISSING = threading.Lock(), object()
        def f(x, mark=MISSING):
            from late import TABLE
            assert mark is MISSING
            with LOCK:
                return settings.A + settings.Site.b + TABLE["c"]
    """
    (tmp_path / "model.py").write_text(dedent(model))
    code = """
        import late, model, settings
        settings.A, settings.Site.b, late.TABLE["c"] = 100, 20, 3
        run(model.f)
    """
    done = python(tmp_path, code)
    assert done.stdout == "123.0\n", done.stderr


def test_a_borrowed_process_pool_sees_the_scripts_globals(tmp_path):
    code = """
        import os
        from concurrent.futures import ProcessPoolExecutor
        LEVEL = 0
        def f(x):
            return LEVEL + int(os.environ["CASE"])
        if __name__ == "__main__":
            with ProcessPoolExecutor(1) as executor:
                for LEVEL, os.environ["CASE"] in [(10, "1"), (20, "2")]:
                    run(f, executor=executor)
    """
    done = python(tmp_path, code)
    assert (done.stdout.split(), done.stderr) == (["11.0", "22.0"], "")


LOCKED = """
import threading
LOCK, LEVEL = threading.Lock(), 0
def f(x):
    with LOCK:
        return LEVEL
"""


@pytest.mark.parametrize("how", ["file", "-m"])
def test_a_global_that_cannot_be_pickled_is_made_by_importing_the_script(tmp_path, how):
    done = python(tmp_path, LOCKED + "if __name__ == '__main__':\n    LEVEL = 7\n    run(f)", how)
    assert done.stdout == "7.0\n", done.stderr
    assert "LOCK cannot be pickled" in done.stderr


def test_a_script_that_must_be_imported_is_told_to_have_a_guard(tmp_path):
    assert "__main__" in python(tmp_path, LOCKED + "run(f)").stderr.splitlines()[-1]


def test_a_closure_over_what_cannot_be_pickled_is_refused():
    lock = threading.Lock()
    with pytest.raises(pickle.PicklingError, match=r"cannot be sent to worker.*lock"):
        et.minimize(lambda _: lock.locked(), BOX, seed=1, workers=1)


def test_local_models_and_errors_keep_their_classes():
    unrelated = threading.Lock()

    class Model(BaseModel):
        x: Annotated[float, Field(ge=0, le=1)]

    class RefusedError(KeyError):
        pass

    def f(model):
        raise RefusedError(type(model) is Model)

    with unrelated, pytest.raises(RefusedError, match="True"):
        et.minimize(f, et.Params(Model), seed=1, workers=1)
    point = Model(x=0)
    assert len(Parcel(f, point).seal(point)) < 400


def test_a_module_that_was_loaded_from_its_file_travels_whole(tmp_path, monkeypatch):
    (tmp_path / "plugin.py").write_text("LEVEL = 0\ndef f(x): return LEVEL")
    spec = importlib.util.spec_from_file_location("plugin", tmp_path / "plugin.py")
    monkeypatch.setitem(sys.modules, "plugin", plugin := importlib.util.module_from_spec(spec))
    spec.loader.exec_module(plugin)
    plugin.LEVEL = 4
    assert et.minimize(plugin.f, BOX, seed=1, budget=2, workers=1).f == 4


def test_workers_are_in_the_callers_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = et.minimize(lambda _: tmp_path.samefile("."), BOX, seed=1, budget=1, timeout=9)
    assert result.f == 1

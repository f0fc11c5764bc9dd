"""What an installed evotell needs."""

import os
import subprocess
import sys

import pytest

POSIX_ONLY = ["fcntl", "grp", "pty", "pwd", "resource", "syslog", "termios", "tty"]


def python(script):
    return subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=False
    )


def test_importing_it_loads_only_the_light_packages():
    script = """
import sys
import attrs, numpy, pydantic.main
before = set(sys.modules)
import evotell as et
et.Optimizer(et.Box(low=0, high=1, dim=2), seed=1).ask()
print(*{name.partition(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)
"""
    run = python(script)
    pydantics = {"annotated_types", "pydantic", "pydantic_core", "typing_inspection"}
    pydantics.add("typing_extensions")
    # Cython's runtime and the interpreter's build settings have names of their own.
    loaded = {name for name in run.stdout.split() if not name.startswith(("_", "cython"))}
    assert loaded - pydantics - {"attr", "attrs", "numpy"} == {"evotell"}, run.stderr


@pytest.mark.skipif(os.name != "posix", reason="elsewhere, every import shows it")
def test_no_module_needs_fork_or_a_posix_only_module_to_import():
    # Other packages choose by the platform's name, so they are loaded first, in a first pass.
    script = f"""
import importlib, os, pkgutil, signal, sys
import evotell
names = [m.name for m in pkgutil.walk_packages(evotell.__path__, "evotell.")]
names = [name for name in names if not name.endswith("__main__")]
for name in names:
    importlib.import_module(name)
for name in [name for name in sys.modules if name.partition(".")[0] == "evotell"]:
    del sys.modules[name]
sys.modules.update(dict.fromkeys({POSIX_ONLY}))
del os.fork, os.killpg, os.setsid, os.getuid, os.register_at_fork
del signal.SIGKILL, signal.SIGHUP, signal.SIGALRM, signal.SIGQUIT
for name in names:
    importlib.import_module(name)
"""
    run = python(script)
    assert run.returncode == 0, run.stderr


@pytest.mark.parametrize(
    ("package", "module", "extra"),
    [("optuna", "integrations.optuna", "optuna"), ("gest_api", "integrations.gest", "gest")],
)
def test_a_missing_extra_gives_its_install_command(package, module, extra, monkeypatch):
    for name in [package, *(name for name in sys.modules if name.startswith(f"{package}."))]:
        monkeypatch.setitem(sys.modules, name, None)
    for name in [name for name in sys.modules if name.startswith(f"evotell.{module}")]:
        monkeypatch.delitem(sys.modules, name)
    with pytest.raises(ModuleNotFoundError, match=rf'{package}.*pip install "\.\[{extra}\]"'):
        __import__(f"evotell.{module}")

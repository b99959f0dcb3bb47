"""What holds for every pytest suite: it runs under tests/isolate, and CI allows no stray skip."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from installed import BUILT, SOURCES

pytest_plugins = ["expected_skips"]


def toolchains():
    """Rust and Node are often installed in the home, which the tests do not see."""
    roots = []
    if shutil.which("rustc"):
        found = subprocess.run(["rustc", "--print", "sysroot"], capture_output=True, text=True)
        roots += map(Path, found.stdout.splitlines())
    if node := shutil.which("node"):
        roots.append(Path(node).resolve().parents[1])
    return [root for root in roots if root not in (Path("/usr"), Path("/usr/local"))]


def pytest_configure(config):
    """Starts pytest again, isolated."""
    if "BAILIFF_ISOLATED" in os.environ:
        return
    roots = toolchains()
    shown = [BUILT.parent, sys.prefix, sys.base_prefix, *roots]
    path = ":".join([*(f"{root}/bin" for root in roots), "/usr/local/bin:/usr/bin:/bin"])
    isolate = [SOURCES / "tests/isolate", *(word for each in shown for word in ("--show", each))]
    settings = [f"PATH={path}", f"BAILIFF_BINARY={BUILT}", "PYTHONDONTWRITEBYTECODE=1"]
    pytest = [sys.executable, "-m", "pytest", *config.invocation_params.args]
    config.pluginmanager.getplugin("capturemanager").stop_global_capturing()
    os.execv(isolate[0], [*isolate, *settings, *pytest])

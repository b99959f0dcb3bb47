"""The macOS build is what it claims to be, and its toolchain rejects what only Linux has."""

import json
import os
import struct
import subprocess
from pathlib import Path

import pytest

CROSSED = Path(os.environ.get("BAILIFF_CROSSED", "/nonexistent"))
MACH_O_64, ARM64 = 0xFEEDFACF, 0x0100000C

pytestmark = pytest.mark.skipif(not CROSSED.is_dir(), reason="needs ./dev cross macos")


def link(directory, source):
    (directory / "probe.c").write_text(source)
    root = CROSSED / "sysroot"
    command = [root / "bin/cc", f"-I{root}/include", f"-L{root}/lib", "probe.c", "-lsqlite3"]
    return subprocess.run(command, cwd=directory, capture_output=True, text=True, check=False)


def calling(function):
    return f"int {function}(void);\nint main(void) {{ return {function}(); }}\n"


@pytest.mark.parametrize("name", ["bailiff", "libbailiff.dylib"])
def test_the_result_is_for_apple_silicon(name):
    assert struct.unpack_from("<II", (CROSSED / "macos" / name).read_bytes()) == (MACH_O_64, ARM64)


def test_every_source_for_macos_is_compiled():
    root = Path(__file__).resolve().parents[2]
    commands = json.loads((CROSSED / "macos/compile_commands.json").read_text())
    compiled = {Path(command["file"]).resolve() for command in commands}
    linux_only = ["linux", "landlock", "bubblewrap", "windows/helper"]
    linux_only += ["common/process/seccomp/generate"]
    wanted = {
        source
        for top in ("engine", "backends", "tui")
        for source in (root / top).rglob("*.c")
        if not source.stem.endswith("_linux")
        and not any(source.is_relative_to(root / "backends" / folder) for folder in linux_only)
    }
    assert root / "backends/common/process/native_darwin.c" in wanted
    assert wanted - compiled == set()


@pytest.mark.parametrize("function", ["kqueue", "sqlite3_libversion_number"])
def test_a_function_of_the_system_or_a_library_links(tmp_path, function):
    result = link(tmp_path, "#include <yaml.h>\n" + calling(function))
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("function", ["signalfd", "sqlite3_no_such_function"])
def test_a_missing_function_fails_the_link(tmp_path, function):
    result = link(tmp_path, calling(function))
    assert result.returncode != 0 and f"undefined symbol: _{function}" in result.stderr


@pytest.mark.parametrize("header", ["sys/prctl.h", "linux/sched.h", "seccomp.h"])
def test_a_header_of_linux_is_out_of_reach(tmp_path, header):
    result = link(tmp_path, f"#include <{header}>\n" + calling("kqueue"))
    assert result.returncode != 0 and "file not found" in result.stderr

"""Makes what CMake needs to compile and link for macOS on Linux: macos_sysroot.py ZIG DIRECTORY.

Each library that Bailiff uses gets this system's headers, apart from all other headers, and a stub
that lists the symbols of this system's copy. So the link fails for any symbol that is neither
theirs nor libSystem's. The program that results is a check, and cannot run.
"""

import shlex
import subprocess
import sys
from pathlib import Path

TARGET = "aarch64-macos.13.0"

# By pkg-config module.
HEADERS = {
    "duktape": ["duktape.h", "duk_config.h"],
    "jansson": ["jansson.h", "jansson_config.h"],
    "libarchive": ["archive.h", "archive_entry.h"],
    "libcurl": ["curl"],
    "libpcre2-8": ["pcre2.h"],
    "libsodium": ["sodium.h", "sodium"],
    "ncursesw": ["curses.h", "ncurses_dll.h", "unctrl.h"],
    "sqlite3": ["sqlite3.h"],
    "yaml-0.1": ["yaml.h"],
    "zlib": ["zlib.h", "zconf.h"],
}


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def write(path: Path, content: str) -> None:
    """Leaves an unchanged file alone, so that nothing is rebuilt."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists() or path.read_text(encoding="utf-8") != content:
        path.write_text(content, encoding="utf-8")


def expose_header(root: Path, module: str, name: str) -> None:
    own = Path(output_of("pkg-config", "--variable=includedir", module))
    places = [own, own / output_of("cc", "-print-multiarch")]
    found = next((place / name for place in places if (place / name).exists()), None)
    if found is None:
        sys.exit(f"cannot find {name}, a header of {module}, in {own}")
    link = root / "include" / name
    link.parent.mkdir(parents=True, exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to(found)


def symbols_of(library: str) -> list[str]:
    path = Path(output_of("cc", f"-print-file-name=lib{library}.so")).resolve()
    with path.open("rb") as file:
        if file.read(4) != b"\x7fELF":  # a linker script, beside the real one
            path = max(path.parent.glob(f"lib{library}.so.*"))
    rows = [row.split() for row in output_of("nm", "-D", "--defined-only", str(path)).splitlines()]
    return [name.partition("@")[0] for _, kind, name in rows if kind != "A"]


def describe_library(root: Path, module: str) -> None:
    flags = output_of("pkg-config", "--libs-only-l", module).split()
    libraries = [flag.removeprefix("-l") for flag in flags if flag not in ("-lm", "-ldl")]
    symbols = sorted({f"_{name}" for library in libraries for name in symbols_of(library)})
    write(
        root / "lib" / f"lib{libraries[0]}.tbd",
        "--- !tapi-tbd\ntbd-version: 4\ntargets: [ arm64-macos ]\n"
        f"install-name: '/usr/local/lib/lib{libraries[0]}.dylib'\n"
        f"exports:\n  - targets: [ arm64-macos ]\n    symbols: [ {', '.join(symbols)} ]\n...\n",
    )
    write(
        root / "pkgconfig" / f"{module}.pc",
        f"Name: {module}\nDescription: a stub\n"
        f"Version: {output_of('pkg-config', '--modversion', module)}\n"
        f"Cflags: -I${{pcfiledir}}/../include\nLibs: -L${{pcfiledir}}/../lib -l{libraries[0]}\n",
    )


def describe_tools(root: Path, zig: str) -> None:
    cache = shlex.quote(str(root / "cache"))
    for name, arguments in {"cc": f"cc -target {TARGET}", "ar": "ar", "ranlib": "ranlib"}.items():
        write(
            root / "bin" / name,
            f"#!/bin/sh\nexport ZIG_GLOBAL_CACHE_DIR={cache} ZIG_LOCAL_CACHE_DIR={cache}\n"
            f'exec {shlex.quote(zig)} {arguments} "$@"\n',
        )
        (root / "bin" / name).chmod(0o755)


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit("usage: macos_sysroot.py ZIG DIRECTORY")
    root = Path(sys.argv[2]).resolve()
    describe_tools(root, sys.argv[1])
    for module, headers in HEADERS.items():
        describe_library(root, module)
        for header in headers:
            expose_header(root, module, header)


if __name__ == "__main__":
    main()

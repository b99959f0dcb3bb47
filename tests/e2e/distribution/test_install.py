"""The plain CMake build installs a program that needs nothing from its sources."""

import os
import shutil

from installed import SOURCES

BUILD_SECONDS = 600


def test_the_installed_program_works_with_the_checkout_gone(box):
    checkout = box.root / "checkout"
    shutil.copytree(SOURCES, checkout, ignore=shutil.ignore_patterns("build", "build-*", ".git"))
    build = box.spawn(
        [
            "bash",
            "-c",
            "cmake -B build -DCMAKE_BUILD_TYPE=None && cmake --build build"
            f" && cmake --install build --prefix {box.root}/prefix",
        ],
        cwd=checkout,
        env={"CMAKE_BUILD_PARALLEL_LEVEL": str(os.cpu_count())},
    )
    output = build.communicate(timeout=BUILD_SECONDS)
    assert build.returncode == 0, output
    example = shutil.copy(checkout / "examples/run.c", box.root)
    shutil.rmtree(checkout)

    box.binary = box.root / "prefix/bin/bailiff"
    notes = box.write("notes.txt")
    assert box.bailiff("run", "-c", "ls").stdout == "notes.txt\n"
    assert box.run("rm notes.txt").returncode == 0
    assert not notes.exists()
    assert [row["risk"] for row in box.json("audit")] == ["safe", "caution"]

    libraries = next(box.root.glob("prefix/**/libbailiff.so")).parent
    env = {"PKG_CONFIG_PATH": f"{libraries}/pkgconfig", "LD_LIBRARY_PATH": str(libraries)}
    line = f"cc {example} $(pkg-config --cflags --libs bailiff) -o run && ./run ls"
    assert box.shell(line, env=env) == "run\n"

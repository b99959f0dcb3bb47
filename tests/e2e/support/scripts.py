"""Runs shell text from a file, so that the analyser sees nothing of what it does."""

import itertools

from box import Box

_numbers = itertools.count()

GIT_SETUP = "git init -q -b main && echo one > tracked && git add -A && git commit -qm first"


def as_script(box: Box, text):
    """Returns a line that runs the text. The file lies in a toolchain directory, which any run can
    read, so that the workspace stays as the test made it."""
    path = box.write(f"~/.local/bin/script-{next(_numbers)}", f"#!/bin/bash\nset -e\n{text}\n", 0o755)
    return str(path)


def confined(box, text, *flags, **options):
    """Runs the text as a script in the sandbox, and checks that the sandbox itself worked."""
    line = as_script(box, f"echo started >&2\n{text}")
    result = box.run(line, *map(str, flags), **options)
    assert "started\n" in result.stderr, result
    return result


def works(box, text, *flags, **options):
    """The output of a script that has to succeed in the sandbox."""
    result = confined(box, text, *flags, **options)
    assert result.returncode == 0, result
    return result.stdout


def snapshot(directory):
    """Names, modes, link counts and content of everything in a directory."""
    return {
        path: (path.lstat().st_mode, path.lstat().st_nlink, path.is_file() and path.read_bytes())
        for path in directory.rglob("*")
    }


def assert_stopped(box, attempts, *flags, watched=None, **options):
    """Each attempt fails in the sandbox, leaving `watched` alone, and then succeeds outside it."""
    before = watched and snapshot(watched)
    probes = [f"if ({line}) >/dev/null 2>&1; then echo {n}; fi" for n, line in enumerate(attempts)]
    got_through = works(box, "\n".join(probes), *flags, **options).split()
    assert [attempts[int(n)] for n in got_through] == []
    assert before == (watched and snapshot(watched))
    for line in attempts:
        box.shell(f"({line}) >/dev/null", **options)

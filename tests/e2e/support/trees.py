"""Comparing whole trees, for the tests of apply and undo."""

import os
import stat


def snapshot(root, times=False):
    """Every entry's type, mode, owner and content."""
    found = {}

    def visit(path, name):
        status = os.lstat(path)
        content = None
        if stat.S_ISLNK(status.st_mode):
            content = os.readlink(path)
        elif stat.S_ISREG(status.st_mode):
            with open(path, "rb") as file:
                content = file.read()
        elif stat.S_ISDIR(status.st_mode):
            for child in os.listdir(path):
                visit(os.path.join(path, child), f"{name}/{child}")
        moment = status.st_mtime_ns if times else None
        found[name] = (oct(status.st_mode), status.st_uid, status.st_gid, content, moment)

    visit(root, ".")
    return found


def preview(box, line):
    """The id of a new preview of the line."""
    (shown,) = box.json("preview", "-c", line)
    assert shown["exit_code"] == 0, shown
    return shown["id"]


def succeed(box, *arguments):
    result = box.bailiff(*arguments)
    assert result.returncode == 0, result
    return result.stdout


def refuse(box, *arguments):
    """The message of a command that must fail and change nothing."""
    before = snapshot(box.workspace, times=True)
    result = box.bailiff(*arguments)
    assert result.returncode == 1, result
    assert snapshot(box.workspace, times=True) == before
    return result.stderr

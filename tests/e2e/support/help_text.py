"""What `bailiff --help` says, taken apart."""

import re
import shlex

from installed import SOURCES


def section(text, title):
    found = re.search(rf"^{title}:\n((?:  .*\n)+)", text, re.MULTILINE)
    return [line.strip() for line in found[1].splitlines()] if found else []


def help_of(box, name):
    result = box.bailiff(*name.split(), "--help")
    assert (result.returncode, result.stderr) == (0, ""), result
    return result.stdout


def command_names(box):
    """Each name that the overview lists: the lower-case words before operands and summary."""
    lines = section(help_of(box, ""), "Commands")
    names = [re.match(r"[a-z]+( [a-z]+(?= ))*", line)[0] for line in lines]
    table = (SOURCES / "tui/cli/commands.c").read_text()
    assert len(set(names)) == table.count("_COMMAND,")
    return names


def options_of(box, name):
    return [line.split()[0] for line in section(help_of(box, name), "Options")]


def bailiff_arguments(example):
    """The words that a shell would give bailiff."""
    lexer = shlex.shlex(example, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    words = list(lexer)
    words = words[words.index("bailiff") + 1 :]
    ends = [i for i, word in enumerate(words) if word in ("|", ">", "<", "&&", ";")]
    return words[: min(ends, default=len(words))]

"""`seatbelt` on a machine without it. tests/unit/backends/test_seatbelt.c has the profile and the launch."""

import os

import pytest
from processes import use


def test_the_profile_is_printed_with_its_paths_as_parameters(box):
    hostile = box.mkdir(box.outside / 'x"))\n(allow default)\x1b[2J')
    flags = ["--write", hostile, "--net", "api.example.test:443", "--listen", "8080"]
    result = box.bailiff("backend", "profile", "seatbelt", *flags)
    assert result.returncode == 0, result
    text, parameters = result.stdout.split("; Parameters\n")
    assert text.startswith("(version 1)\n(deny default)\n")
    assert '(local tcp "localhost:8080")' in text
    assert all(word not in text for word in ("allow default", "example.test", str(box.root)))
    assert all(line.startswith("; -D") for line in parameters.splitlines())
    [granted] = [line for line in parameters.splitlines() if "allow default" in line]
    assert f'=/private{box.outside}/x"))\\' in granted and granted.endswith("\\x1b[2J")
    assert "; -DPROXY=localhost:PORT\n" in parameters


@pytest.mark.skipif(os.path.exists("/usr/bin/sandbox-exec"), reason="this machine has Seatbelt")
def test_elsewhere_it_runs_nothing_and_says_why(box):
    use(box, "seatbelt")
    result = box.bailiff("run", "--wait", "0", "--", "echo", "ran")
    assert (result.returncode, result.stdout) == (125, "")
    assert "macOS" in result.stderr

"""Under CI=true, only the skips that expected_skips.py lists are allowed."""

import os
import sys

import pytest
from installed import SUPPORT

SKIPS = {
    "call": "def test_it(): pytest.skip('no tool')",
    "mark": "@pytest.mark.skipif(True, reason='no tool')\ndef test_it(): pass",
    "fixture": "@pytest.fixture\ndef tool(): pytest.skip('no tool')\ndef test_it(tool): pass",
    "module": "pytest.skip('no tool', allow_module_level=True)",
    "xfail": "@pytest.mark.xfail(reason='no tool')\ndef test_it(): assert False",
}
UNDER_WINE = "it runs only Windows programs: `./dev cross windows` has these cases, under Wine"


def run_suite(box, source, *flags, ci="true", name="test_some.py"):
    box.write(f"suite/{name}", f"import pytest\n{source}\n")
    box.write("suite/test_other.py", "def test_other(): pass\n")
    argv = [sys.executable, "-B", "-m", "pytest", "-p", "expected_skips", *flags]
    return box.execute(argv, env={"PYTHONPATH": str(SUPPORT), "CI": ci})


@pytest.mark.parametrize("kind", SKIPS)
def test_an_unexpected_skip_fails_ci_alone(box, kind):
    assert run_suite(box, SKIPS[kind], ci=None).returncode == 0
    result = run_suite(box, SKIPS[kind], "--numprocesses=1")
    assert result.returncode == 1, result
    assert "unexpected skip: " in result.stdout and "no tool" in result.stdout


def test_a_listed_reason_holds_only_for_the_listed_tests(box):
    source = f"def test_windows(): pytest.skip({UNDER_WINE!r})"
    assert run_suite(box, source, name="test_conformance.py").returncode == 0
    assert run_suite(box, source).returncode == 1


def test_a_listed_reason_holds_only_under_its_condition(box):
    result = run_suite(box, "def test_it(): pytest.skip('needs root')")
    assert result.returncode == (1 if os.geteuid() == 0 else 0), result

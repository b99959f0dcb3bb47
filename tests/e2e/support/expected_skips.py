"""A pytest plugin. Under CI=true, a test that is skipped fails, unless it is listed here."""

import os
from fnmatch import fnmatchcase

import pytest

IS_ROOT = os.geteuid() == 0

# When it is expected, and patterns for the test's name and for the reason that it gives.
EXPECTED = [
    (
        True,
        "*/test_conformance.py::*windows*",
        "it runs only Windows programs: `./dev cross windows` has these cases, under Wine",
    ),
    (
        IS_ROOT,
        "*::test_a_clean_up_error_leaves_the_result_alone[[]root]",
        "permissions do not stop root from cleaning up",
    ),
    (not IS_ROOT, "*", "needs root*"),
]


def is_expected(test, reason):
    return any(
        when and fnmatchcase(test, name) and fnmatchcase(reason, why) for when, name, why in EXPECTED
    )


def fail_if_unexpected(report):
    if not report.skipped or os.environ.get("CI") != "true":
        return
    if hasattr(report, "wasxfail"):
        reason = f"xfail: {vars(report).pop('wasxfail')}"
    else:
        reason = report.longrepr[2].removeprefix("Skipped: ")
    if not is_expected(report.nodeid, reason):
        report.outcome = "failed"
        report.longrepr = f"unexpected skip: {reason} (see tests/e2e/support/expected_skips.py)"


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    fail_if_unexpected((yield).get_result())


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report():
    fail_if_unexpected((yield).get_result())

"""Fixtures for the end-to-end tests. BAILIFF_BINARY names the program under test."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from box import ORDINARY_UID, Box, remove_tree
from installed import BUILD, BUILT
from small_disk import SmallDisk


@pytest.fixture(scope="session")
def binary():
    """A copy that any user can run, away from the checkout."""
    directory = Path(tempfile.mkdtemp(prefix="bailiff-bin-", dir="/var/tmp"))
    directory.chmod(0o755)
    for helper in *BUILD.glob("bailiff-e2b"), *BUILD.glob("bailiff-archive"):
        shutil.copy(helper, directory)
    yield Path(shutil.copy(BUILT, directory / "bailiff"))
    remove_tree(directory)


@pytest.fixture
def box(binary):
    """A scratch machine, as whoever runs the tests."""
    with Box(binary) as made:
        yield made


@pytest.fixture(params=["root", "user"])
def each_box(binary, request):
    """A scratch machine, once as root and once as an ordinary user."""
    is_root = os.geteuid() == 0
    if request.param == "root" and not is_root:
        pytest.skip("needs root")
    with Box(binary, uid=ORDINARY_UID if is_root and request.param == "user" else None) as made:
        yield made


@pytest.fixture
def small_disk(binary):
    with SmallDisk(binary) as made:
        made.mount()
        yield made

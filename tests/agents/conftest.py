import os
import shutil
from pathlib import Path

import pytest
from box import Box
from installed import BUILT


@pytest.fixture
def box():
    if os.geteuid() != 0:
        pytest.skip("needs root, for the agent's network namespace")
    with Box(BUILT) as made:
        made.env["PATH"] += f":{Path(shutil.which('node')).parent}"
        made.env.update(SHELL="/bin/bash", BAILIFF_SESSION=None)
        made.shell("git init -q")
        yield made

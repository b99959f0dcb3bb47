"""Only reviewed code runs, and naming a file gives no access to it."""

import pytest
from declared import PYTHON, READS, run, verified, write_manifest


def test_naming_a_data_file_does_not_open_it(each_box):
    data = each_box.write("data.txt", "private\n")
    verified(each_box, ["cat", str(data)], base_preset="web_scraper", overrides={"network": "deny"})
    refused = run(each_box)
    assert (refused.returncode, refused.stdout) == (1, "")
    verified(each_box, ["cat", str(data)], overrides={"read": [str(data)]})
    result = run(each_box)
    assert (result.stdout, result.stderr) == ("private\n", "")


def test_a_bound_file_is_never_the_script(box):
    manifest = write_manifest(box, [PYTHON, "{{s}}"], parameter_bindings={"s": READS})
    result = box.bailiff("tool", "add", manifest)
    assert result.returncode == 1 and "run as code" in result.stderr


@pytest.mark.parametrize(
    "command", [[PYTHON, "later.py"], ["sh", "${WORKSPACE}/later.sh"], ["env", "./later"]]
)
def test_a_script_must_exist_to_be_reviewed(box, command):
    result = box.bailiff("tool", "add", write_manifest(box, command, base_preset="code_analyzer"))
    assert result.returncode == 1 and "cannot find the script" in result.stderr


def test_a_misspelt_runtime_is_reported(box):
    box.configure("runtimes: [bash, pyton3]\n")
    result = box.bailiff("run", "--", "true")
    assert result.returncode == 125
    assert "config.yaml:1" in result.stderr and "python3" in result.stderr

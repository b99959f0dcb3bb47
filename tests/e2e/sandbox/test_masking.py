"""The values of closed files and withheld variables are masked in what a command prints."""

import json
import os
import random

import pytest
from mcp_client import Client, text
from processes import Terminal, use

SECRET = "Zx81Kq0PmW3vTn"
NOTICE = "in place of a secret"


@pytest.fixture
def leaky(box):
    """A readable file repeats the value of a closed one."""
    use(box, "linux")
    box.write(".env", f"NODE_ENV=production\nPORT=3000\nAPI_TOKEN={SECRET}\n")
    box.write("log", f"production 3000 {SECRET} end\n")
    assert SECRET in box.shell("cat log")
    return box


@pytest.mark.parametrize("backend", ["linux", "landlock", "local"])
def test_both_streams_are_masked_with_one_line_that_says_so(leaky, backend):
    use(leaky, backend)
    result = leaky.run("cat log log; cat log >&2")
    assert result.stdout == "production 3000 [masked] end\n" * 2
    assert "production 3000 [masked] end\n" in result.stderr
    assert result.stderr.count(NOTICE) == 1
    assert NOTICE not in leaky.run("echo production").stderr


def test_every_way_out_is_masked(leaky):
    as_json = leaky.run("cat log", "--json")
    outputs = [as_json.stdout + as_json.stderr]
    outputs.append(leaky.bailiff("preview", "--json", "-c", "cat log; touch new").stdout)
    outputs.append(text(Client(leaky).call("run", command="cat log")))
    leaky.shell("bailiff run -c 'cat log' >~/file 2>&1")
    outputs.append(leaky.path("~/file").read_text())
    with Terminal(leaky) as terminal:
        outputs.append(terminal.output_of("bailiff run -c 'cat log'"))
    for output in outputs:
        assert "3000 [masked] end" in output and SECRET not in output
        assert output.count(NOTICE) == 1, output
    assert json.loads(as_json.stdout)["stdout"] == "production 3000 [masked] end\n"


def test_what_was_approved_is_shown(leaky):
    leaky.write("~/.netrc", "machine a.test password other-s3cret\n", mode=0o600)
    leaky.write("more", "other-s3cret variable-s3cret\n")
    options = {"env": {"SHOP_TOKEN": "variable-s3cret"}}
    assert leaky.run("cat .env more", **options).stdout.endswith(f"{SECRET}\n[masked] [masked]\n")
    passed = leaky.run("cat more", "--env", "SHOP_TOKEN", **options)
    assert passed.stdout == "[masked] variable-s3cret\n"
    assert SECRET in leaky.run("cat log", "--mode", "danger-full-access").stdout


def test_a_value_in_a_template_is_no_secret(leaky):
    leaky.shell("ln -s .env .env.sample")
    assert SECRET not in leaky.run("cat log").stdout
    leaky.write(".env.example", f"API_TOKEN={SECRET}\n")
    assert SECRET in leaky.run("cat log").stdout


def test_a_pause_inside_a_secret_hides_all_of_it(leaky):
    line = f"printf {SECRET[:6]}; sleep 0.3; printf '{SECRET[6:]} {SECRET[:6]}'"
    assert leaky.run(line).stdout == f"[masked] {SECRET[:6]}"


def test_a_prompt_that_ends_like_the_start_of_a_secret_is_shown(leaky):
    reader, writer = os.pipe()
    prompt = f"Drive {SECRET[0]}"
    child = leaky.start("run", "-c", f"printf '{prompt}'; head -n 1", stdin=reader)
    assert child.stdout.read(len(prompt)) == prompt
    os.close(reader)
    os.close(writer)
    assert leaky.finish(child).returncode == 0


def test_binary_output_stays_byte_for_byte(leaky):
    data = random.Random(1).randbytes(3_000_000) + SECRET[:-1].encode()
    leaky.write("data", data)
    result = leaky.bailiff("run", "-c", "cat data", text=False)
    assert (result.stdout == data, result.stderr) == (True, b"")

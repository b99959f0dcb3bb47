"""`bailiff code`: a snippet is read once, then judged, shown, recorded and run."""

import os
import shutil

import pytest

CONTAINED = "autonomy: contained\n"
MIB = 1024 * 1024
ECHOES = {
    "bash": ('echo "$1|$2|$(cat)"; exit 3', "#"),
    "sh": ('echo "$1|$2|$(cat)"; exit 3', "#"),
    "python": ("import sys; print(*sys.argv[1:], input(), sep='|'); sys.exit(3)", "#"),
    "node": (
        "console.log([...process.argv.slice(2), require('fs').readFileSync(0)].join('|'));"
        "process.exitCode = 3",
        "//",
    ),
}


def need(box, runtime):
    if runtime == "node" and not shutil.which("node", path=box.env["PATH"]):
        pytest.skip("node is not installed")


def code(box, runtime, source, *flags):
    return box.bailiff("code", "--runtime", runtime, "--wait", 0, *flags, "-", input=source)


@pytest.mark.parametrize("size", [0, MIB])
@pytest.mark.parametrize("runtime", ECHOES)
def test_arguments_stdin_and_status_pass_through(box, runtime, size):
    need(box, runtime)
    box.configure(CONTAINED)
    source, comment = ECHOES[runtime]
    padding = f"{comment} it's é€\n".encode()
    box.write("s", (padding * ((size - 200) // len(padding)) + source.encode()).ljust(size))
    result = box.bailiff("code", "--runtime", runtime, "s", "a b", "-x", input="in")
    assert (result.returncode, result.stdout, result.stderr) == (3, "a b|-x|in\n", "")


def test_what_runs_is_what_was_shown(each_box):
    box = each_box
    box.write("s.py", "x = 1\nprint('shown')\n")
    child = box.start("code", "--runtime", "python3", "s.py")
    [request] = box.pending()
    assert request["risk"] == "caution"
    assert request["command"].endswith("x = 1\nprint('shown')\n")
    box.write("s.py", "print('swapped')")
    box.bailiff("approve", request["id"])
    assert box.finish(child).stdout == "shown\n"
    assert box.json("audit")[0]["command"] == request["command"]


def test_shell_is_analysed_with_its_arguments(box):
    secret = box.write("~/.ssh/id", "secret")
    box.write("s.sh", 'cat "$1"')
    box.write("plain", "plain")
    ask = ("code", "--runtime", "sh", "--wait", 0, "s.sh")
    assert box.bailiff(*ask, "plain").stdout == "plain"
    assert box.bailiff(*ask, secret).returncode == 126
    assert [row["risk"] for row in box.json("audit")] == ["safe", "dangerous"]


def test_it_is_confined(each_box):
    box = each_box
    box.configure(CONTAINED)
    source = f"open('{box.outside}/x', 'w')"
    code(box, "python3", source)
    assert box.json("audit")[0]["exit_code"] == 1
    assert not (box.outside / "x").exists()
    assert box.execute(["python3", "-c", source]).returncode == 0


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_python_multiprocessing(box, method):
    box.configure(CONTAINED)
    source = (
        "import multiprocessing\ndef square(n): return n * n\nif __name__ == '__main__':\n"
        f"    with multiprocessing.get_context('{method}').Pool(2) as pool:\n"
        "        print(pool.map(square, [2, 3]))\n"
    )
    assert code(box, "python3", source, "--timeout", 20).stdout == "[4, 9]\n"


def test_python_imports_and_tracebacks_are_as_unconfined(box):
    box.configure(CONTAINED)
    box.write("d/near.py", "def fail():\n    raise KeyError(1)\n")
    box.write("d/s.py", "import near\nprint(__file__)\nnear.fail()\n")
    ours = box.bailiff("code", "--runtime", "python3", "d/s.py")
    usual = box.execute(["python3", "d/s.py"])
    assert (ours.returncode, ours.stdout, ours.stderr) == (1, usual.stdout, usual.stderr)
    assert "    raise KeyError(2)" in code(box, "python3", "raise KeyError(2)").stderr


def test_node_requires_from_its_directory(box):
    need(box, "node")
    box.configure(CONTAINED)
    box.write("node_modules/far/index.js", "module.exports = 1")
    box.write("d/near.js", "module.exports = 2")
    box.write("d/s.js", "console.log(require('far'), require('./near'), require.main === module)")
    assert box.bailiff("code", "--runtime", "node", "d/s.js").stdout == "1 2 true\n"
    assert code(box, "node", "console.log(require('./d/near'))").stdout == "2\n"


def test_an_unlisted_runtime_is_refused(box):
    box.configure(CONTAINED + "runtimes: [python]\n")
    assert code(box, "python3", "print(1)").stdout == "1\n"
    refused = code(box, "bash", "echo 1")
    assert (refused.returncode, refused.stdout) == (126, "")
    assert "runtimes" in refused.stderr
    assert box.json("audit")[-1]["outcome"] == "denied"


def test_usage_errors(box):
    for result, cause in [
        (code(box, "perl", "1"), "unknown runtime"),
        (code(box, "sh", "echo\0"), "NUL"),
        (code(box, "sh", "#" * (MIB + 1)), "1 MiB"),
        (box.bailiff("code", "--runtime", "sh", "absent"), "No such file"),
        (box.bailiff("code", "-"), "--runtime"),
    ]:
        assert (result.returncode, cause in result.stderr) == (125, True), result


def test_a_closed_file_is_not_read(each_box):
    box = each_box
    box.configure(CONTAINED + "paths: {deny: [private]}\n# marmalade\n")
    key = box.write("~/.ssh/id", "marmalade")
    box.write(".env", "marmalade")
    box.write("private", "marmalade")
    os.symlink(key, box.path("soft"))
    os.link(key, box.path("hard"))
    around = f"/proc/self/root{key}"
    for name in [key, ".env", "private", "soft", "hard", around, box.state / "config.yaml"]:
        result = box.bailiff("code", "--runtime", "python3", "--wait", 0, name)
        assert result.returncode in (125, 126)
        assert "marmalade" not in result.stdout + result.stderr
    history = box.json("audit")
    assert [row["outcome"] for row in history] == ["denied"] * 5
    assert "marmalade" not in str(history)

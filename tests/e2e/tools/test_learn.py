"""`tool learn` prints a manifest that works, and that has nothing to spare."""

import re
import shlex

import pytest
from servers import http_server, pins

CONFIG = "autonomy: contained\ntrial_runs: 0\n" + pins("api.example.test")


def learn(box, *arguments, **options):
    box.configure(CONFIG)
    child = box.start("tool", "learn", "--name", "t", *arguments, **options)
    box.approve_if_asked(child)
    result = box.finish(child)
    assert result.returncode == 0, result
    return result.stdout


def run_tool(box, manifest):
    """Adds and approves it, and repeats the run that it was learned from."""
    assert box.bailiff("tool", "add", box.write("~/tools/t.yaml", manifest)).returncode == 0
    assert [tool["stage"] for tool in box.json("tool", "list")] == ["draft"]
    assert box.bailiff("tool", "approve", "t").returncode == 0
    same = manifest.partition("# The same run: bailiff ")[2].splitlines()[0]
    child = box.start(*shlex.split(same))
    box.approve_if_asked(child)
    return box.finish(child)


def entries(manifest):
    """The lines of `overrides` that give something."""
    section = manifest.partition("overrides:\n")[2].splitlines()
    ends = next(i for i, line in enumerate(section) if not line.startswith(" "))
    return [line.strip() for line in section[:ends] if not line.endswith(":")]


def test_arguments_become_bindings(each_box):
    box = each_box
    box.write("my words.txt", "b\na\n")
    manifest = learn(box, "--", "sort", "--output=sorted", "my words.txt")
    assert manifest.split("#")[0] == (
        'name: "t"\ncommand: ["sort", "--output={{output}}", "{{input}}"]\n'
        "base_preset: file_processor\nparameter_bindings:\n"
        "  output: {capability: filesystem.read_write, validation: is_file}\n"
        "  input: {capability: filesystem.read_only, validation: is_file}\n"
    )
    box.path("sorted").unlink()
    assert run_tool(box, manifest).returncode == 0
    assert box.path("sorted").read_text() == "a\nb\n"


def test_every_entry_is_needed(box):
    table = box.write(box.outside / "table: #1", "t")
    box.write("settings.json", "s")
    box.write("unused.txt")
    box.write("helper.py", "X = 1\n")
    box.mkdir("out")
    with http_server() as server:
        box.write(
            "job.py",
            f"""import os, socket, subprocess, tempfile, helper
os.path.exists("absent")
tempfile.TemporaryFile()
text = open("settings.json").read() + open({str(table)!r}).read()
subprocess.run(["true"], check=True)
link = socket.create_connection(("api.example.test", {server.port}))
link.sendall(b"GET / HTTP/1.0\\r\\nHost: a:1\\r\\n\\r\\n")
assert link.recv(4) == b"HTTP"
open("out/report", "w").write(text)
print("done")
""",
        )
        host = f"api.example.test:{server.port}"
        manifest = learn(box, "--read", box.outside, "--net", host, "--", "python3", "job.py")
        assert "done" not in manifest
        assert entries(manifest) == [
            "temporary: false",
            '- "${WORKSPACE}/helper.py"',
            '- "${WORKSPACE}/settings.json"',
            f'- "{table}"',
            '- "${WORKSPACE}/out/report"',
            f'- "{host}"',
            "no_fork: false",
        ]
        box.path("out/report").unlink()
        assert run_tool(box, manifest).stdout == "done\n"
        assert box.path("out/report").read_text() == "st"
        for entry in entries(manifest):
            less = "".join(line for line in manifest.splitlines(True) if line.strip() != entry)
            less = re.sub(r"(?m)^(  \w+:)$(?!\n +- )", r"\1 []", less)
            assert run_tool(box, less).returncode == 1, entry


@pytest.mark.parametrize("backend", ["linux", "landlock"])
def test_what_was_refused_is_learned_and_secrets_are_only_a_comment(box, backend):
    wanted = box.write(box.outside / "wanted", "found\n")
    key = box.write("~/.ssh/key")
    box.write("job.sh", f"read -r k < {key}; read -r w < {wanted} && echo $w")
    manifest = learn(box, "--backend", backend, "--", "sh", "job.sh")
    assert entries(manifest) == [f'- "{wanted}"']
    assert [line[0] for line in manifest.splitlines() if ".ssh" in line] == ["#"]
    assert "# The program failed" in manifest
    result = run_tool(box, manifest)
    assert (result.returncode, result.stdout) == (0, "found\n")


def test_the_closest_preset(box):
    box.write("data/a", "needle\n")
    for preset, script in [
        ("code_analyzer", "exec grep -r needle"),
        ("data_transformer", "exec grep -r needle data"),
    ]:
        manifest = learn(box, "--", "sh", "-c", script)
        assert f"base_preset: {preset}\n" in manifest and "read:" not in manifest
        assert run_tool(box, manifest).stdout == "data/a:needle\n"
    with http_server() as server:
        host = f"api.example.test:{server.port}"
        manifest = learn(box, "--", "curl", "-s", f"http://{host}/")
        assert "base_preset: web_scraper\n" in manifest and entries(manifest) == [f'- "{host}"']
        assert run_tool(box, manifest).stdout == "hello api.example.test\n"


def test_a_subdirectory_many_files_and_a_replaced_one(box):
    box.shell("git init -q; mkdir -p sub/many sub/out; touch sub/many/{1..200}; echo a > sub/out/f")
    script = "cat $(seq -f many/%g 200) && sed -i s/a/aa/ out/f"
    manifest = learn(box, "--", "sh", "-c", script, cwd=box.path("sub"))
    paths = [entry for entry in entries(manifest) if entry[0] == "-"]
    assert paths == ['- "${WORKSPACE}/sub/many"', '- "${WORKSPACE}/sub/out"']
    assert run_tool(box, manifest).returncode == 0
    assert box.path("sub/out/f").read_text() == "aaa\n"


def test_text_stays_text(box):
    words = ["{{1+1}}", "${WORKSPACE}", "a\nno_fork: false", "\x1b[31m\u202e", "{{{", "", "null"]
    box.write("job.sh", 'read -r x < "$(printf "a\\nb: \\033")"; printf "<%s>" "$@"')
    box.write("a\nb: \x1b", "x\n")
    manifest = learn(box, "--", "sh", "job.sh", *words)
    assert manifest.replace("\n", "").isprintable()
    result = run_tool(box, manifest)
    assert (result.stdout, result.stderr) == ("".join(f"<{word}>" for word in words), "")


@pytest.mark.parametrize(
    "arguments, status, words",
    [
        (["--", "true"], 2, "--name is missing"),
        (["--name", "a b", "--", "true"], 2, "--name"),
        (["--name", "t", "--", "no-such-program"], 1, "nothing was learned"),
        (["--name", "t", "--wait", "0", "--net", "all", "--", "true"], 1, "expired"),
        (["--name", "t", "--", "sh", "-c", "echo {{x}}"], 1, "cannot hold code"),
    ],
)
def test_failures_print_no_manifest(box, arguments, status, words):
    box.configure(CONFIG)
    result = box.bailiff("tool", "learn", *arguments)
    assert (result.returncode, result.stdout) == (status, "") and words in result.stderr

"""What the kernel lets a tool do, and the examples."""

import json
import shutil
import subprocess
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest
from box import eventually
from declared import PYTHON, READS, WRITES, admit, run, verified
from installed import SOURCES

EXAMPLES = SOURCES / "data" / "examples"


@pytest.fixture
def site(tmp_path):
    (tmp_path / "index.html").write_text('<a href="next">Next</a>')
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def python(code, *arguments):
    return [PYTHON, "-I", "-c", f"import os, sys\n{code}", *arguments]


def leftovers(box):
    return list((box.state / "scratch").glob("*"))


@pytest.mark.parametrize("backend", ["linux", "landlock"])
@pytest.mark.parametrize(
    "code",
    [
        "open(sys.argv[1], 'a').write('x')",
        "open(sys.argv[1] + '-sibling').read()",
        "os.fork() or os._exit(0)",
        "import urllib.request; urllib.request.urlopen(sys.argv[2])",
    ],
)
def test_what_is_not_declared_fails(each_box, site, backend, code):
    box = each_box
    file = box.write("a", "text")
    box.write("a-sibling", "text")
    code = f"print(open(sys.argv[1]).read(), flush=True)\n{code}"
    command = python(code, "{{f}}", site)
    verified(box, command, f"backend: {backend}", parameter_bindings={"f": READS})
    result = run(box, "f=a")
    assert (result.returncode, result.stdout, file.read_text()) == (1, "text\n", "text")
    assert box.execute(python(code, file, site)).returncode == 0


def test_threads_work_and_fork_can_be_declared(each_box):
    verified(each_box, python("import threading; threading.Thread(target=print).start()"))
    assert run(each_box).stdout == "\n"
    verified(each_box, ["sh", "-c", "echo a | cat"], overrides={"no_fork": False})
    assert run(each_box).stdout == "a\n"


def test_memory_is_limited(each_box):
    command = python("import time; held = b'x' * (128 << 20); time.sleep(1)")
    verified(each_box, command, overrides={"max_memory_mb": 32})
    result = run(each_box)
    assert result.returncode != 0 and "memory" in result.stderr
    assert each_box.execute(command).returncode == 0


@pytest.mark.parametrize(
    ("environment", "seen"),
    [
        ("none", set()),
        ("restricted", {"HOME"}),
        (["ONE"], {"HOME", "ONE"}),
        ("full", {"HOME", "ONE", "VIRTUAL_ENV"}),
    ],
)
def test_environments(each_box, environment, seen):
    verified(each_box, ["printenv"], overrides={"environment": environment})
    result = run(each_box, env={"ONE": "1", "VIRTUAL_ENV": "/opt/v"})
    names = {line.split("=")[0] for line in result.stdout.splitlines()}
    assert result.returncode == 0
    assert names & {"HOME", "ONE", "VIRTUAL_ENV", "BAILIFF_HOME"} == seen


@pytest.mark.parametrize(
    ("ending", "status"), [("pass", 0), ("sys.exit(3)", 3), ("import time; time.sleep(30)", 124)]
)
def test_the_temporary_workspace_goes(each_box, ending, status):
    box = each_box
    assert box.run("echo x > /tmp/of-the-session").returncode == 0
    code = "os.mkdir('d', 0); print(os.getcwd(), os.environ['TMPDIR'], os.listdir(), flush=True)"
    limit = 2 if status == 124 else 60
    verified(box, python(f"{code}\n{ending}"), overrides={"max_execution_time": limit})
    result = run(box)
    assert (result.returncode, result.stdout) == (status, "/tmp /tmp ['d']\n")
    assert leftovers(box) == []


def test_the_next_run_clears_up_after_a_killed_one(box):
    verified(box, ["sleep", "{{seconds}}"], parameters=["seconds"])
    child = box.start("tool", "run", "t", "-p", "seconds=30")
    eventually(lambda: leftovers(box))
    child.kill()
    box.finish(child)
    assert leftovers(box)
    eventually(lambda: run(box, "seconds=0").returncode == 0 and not leftovers(box))


def test_an_output_is_created_and_nothing_beside_it(each_box):
    code = "open(sys.argv[1], 'w').write('made'); open(sys.argv[1] + '2', 'w')"
    verified(each_box, python(code, "{{out}}"), parameter_bindings={"out": WRITES})
    run(each_box, "out=new")
    assert each_box.path("new").read_text() == "made"
    assert not each_box.path("new2").exists()


def test_the_examples(each_box, site):
    box = each_box
    box.configure("trial_runs: 0\nnetwork: {hosts: {site.example.test: 127.0.0.1}}")
    site = site.replace("127.0.0.1", "site.example.test")
    examples = Path(shutil.copytree(EXAMPLES, box.outside / "examples"))
    for manifest in examples.glob("*.yaml"):
        admit(box, manifest, manifest.stem)
    box.write("data/a.csv", "n\none two\n")
    box.write("data/b.csv", "n\n-3\n")

    assert run(box, "input=data/a.csv", name="word-count").stdout.split()[0] == "3"
    assert run(box, "text=-3", name="find-text").stdout == "data/b.csv:2:-3\n"
    tables = ["tables=data/a.csv", "tables=data/b.csv"]
    assert run(box, *tables, "output=all.json", name="csv-to-json").returncode == 0
    assert json.loads(box.path("all.json").read_text()) == [{"n": "one two"}, {"n": "-3"}]
    assert run(box, f"url={site}", name="page-links").stdout == f"{site}next\n"


def test_a_clean_up_error_leaves_the_result_alone(each_box):
    box = each_box
    if box.shell("id -u") == "0\n":
        pytest.skip("permissions do not stop root from cleaning up")
    verified(box, ["cat"])
    child = box.start("tool", "run", "t", stdin=subprocess.PIPE)
    eventually(lambda: list((box.state / "scratch").glob("*/tmp")))
    (box.state / "scratch").chmod(0o500)
    result = box.finish(child, "text")
    assert (result.returncode, result.stdout) == (0, "text")
    assert "scratch" in box.json("audit")[-1]["notes"][0]


def test_a_bound_directory_must_be_one_and_is_granted_whole(each_box):
    each_box.write("data/inner/a.txt")
    binding = {**READS, "validation": "is_directory"}
    verified(each_box, ["ls", "-R", "{{tree}}"], parameter_bindings={"tree": binding})
    assert run(each_box, "tree=data").stdout.endswith("inner:\na.txt\n")
    for wrong in ("data/inner/a.txt", "missing"):
        result = run(each_box, f"tree={wrong}")
        assert (result.returncode, result.stdout) == (125, "")
        assert "directory" in result.stderr

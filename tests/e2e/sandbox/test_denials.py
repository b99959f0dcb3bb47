"""A failed command is told what the sandbox refused it, and which flag requests that."""

import json
import shlex
import shutil
import socket

import pytest
from servers import free_port, http_server, pins

REFUSED = "bailiff: the sandbox refused "
BACKENDS = ["linux", "landlock"]


def run(box, script, *flags, config=""):
    """Runs it from a file, so that the analyser cannot grant what it names."""
    box.configure("autonomy: contained\n" + config)
    box.write("job.sh", script + "\n")
    return box.run("bash job.sh", *flags)


def lines(result):
    return [line for line in result.stderr.splitlines() if line.startswith(REFUSED)]


def flags_of(box, line):
    """The suggested flags, as bash reads them when pasted."""
    words = line.partition("request it with: bailiff run ")[2]
    assert words, line
    return box.shell(f"printf '%s\\0' {words}").split("\0")[:-1]


def explained(box, script, *flags, **options):
    result = run(box, script, *flags, **options)
    assert result.returncode != 0 and len(lines(result)) == 1, result
    return flags_of(box, lines(result)[0])


READERS = {
    "cat": 'cat "$F"',
    "ls": 'ls "$F"',
    "bash": 'read -r line < "$F"',
    "sh": """sh -c 'read -r line < "$1"' sh "$F" """,
    "python3": """python3 -c 'import sys; open(sys.argv[1])' "$F" """,
    "node": """node -e 'fs.readFileSync(process.argv[1])' "$F" """,
    "git": 'git hash-object "$F"',
    "gcc": 'gcc -E -include "$F" - </dev/null',
    "grep": 'grep . "../../outside/${F##*/}" 2>&1',
    "script": 'script -qec \'cat "$F"\' /dev/null',
}


@pytest.mark.parametrize("program", READERS)
def test_a_refused_read_names_a_flag_that_works(box, program):
    if not shutil.which(program, path=box.env["PATH"]):
        pytest.skip(f"{program} is not installed")
    target = box.write(box.outside / "it's a file.h", "x\n")
    script = f"export F={shlex.quote(str(target))}\n{READERS[program]}"
    flags = explained(box, script)
    assert flags == ["--read", str(target)]
    again = run(box, script, *flags)
    assert (again.returncode, lines(again)) == (0, [])


@pytest.mark.parametrize(
    "message",
    [
        "2024/01/02 10:00:00 open {}: no such file or directory",
        "java.io.FileNotFoundException: {} (No such file or directory)",
        'Exception in thread "main" java.nio.file.NoSuchFileException: {}',
        "error: failed to read `{}`\n\nCaused by:\n  No such file or directory (os error 2)",
        "\x1b[1mcc1:\x1b[m \x1b[31m{}\x1b[m\x1b[K: No such file or directory\r",
    ],
)
def test_other_languages_messages(box, message):
    target = box.write(box.outside / "a b.txt")
    box.write("message", message.format(target) + "\n")
    assert explained(box, "cat message >&2; false") == ["--read", str(target)]


@pytest.mark.parametrize("backend", BACKENDS)
def test_refused_writes(each_box, backend):
    box, config = each_box, f"backend: {backend}\n"
    script = "echo x > new.txt"
    flags = explained(box, script, "--mode", "read-only", config=config)
    assert flags == ["--mode", "workspace-write"]
    script = f"touch {box.outside}/new"
    flags = explained(box, script, config=config)
    assert flags == ["--write", f"{box.outside}/new"]
    assert run(box, script, *flags, config=config).returncode == 0


def test_gits_directory_and_protected_names(box):
    box.shell("git init -q; touch a")
    for script, path in [("git add a", ".git"), ("git config a.b c", ".git/config")]:
        granted = ["--write", str(box.path(".git"))] if "config" in path else []
        flags = explained(box, script, *granted)
        assert flags == ["--write", str(box.path(path))]
        assert run(box, script, *granted, *flags).returncode == 0


def test_a_socket(box):
    path = str(box.outside / "s")
    script = f"""node -e 'net.connect("{path}", () => process.exit())'"""
    if not shutil.which("node", path=box.env["PATH"]):
        pytest.skip("node is not installed")
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(path)
        server.listen()
        assert explained(box, script) == ["--socket", path]
        assert explained(box, script + " 2>/dev/null", "--watch") == ["--socket", path]
        assert run(box, script, "--socket", path).returncode == 0


@pytest.mark.parametrize("host", ["api.example.test", "localhost"])
def test_a_refused_host(box, host):
    config = pins("api.example.test")
    with http_server() as server:
        script = f"curl -s http://{host}:{server.port}/"
        flags = explained(box, script, config=config)
        assert flags == ["--net", f"{host}:{server.port}"]
        assert run(box, script, *flags, config=config).stdout == f"hello {host}\n"


@pytest.mark.parametrize("backend", BACKENDS)
def test_ordinary_failures_and_successes_get_no_line(each_box, backend):
    box = each_box
    hidden = box.write(box.outside / "hidden")
    box.write("plain.sh")
    scripts = [
        f"cat {box.outside}/missing missing {box.outside}/no/such; touch no/such; ./plain.sh",
        f"cat {hidden}; true",
        f"echo 'FAILED {hidden}: assert 1 == 2'; curl -s localhost:{free_port()}; false",
    ]
    if box.uid:
        scripts.append(f"cat {box.write(box.outside / 'locked', mode=0)}; touch /usr/new")
    for script in scripts:
        assert lines(run(box, script, config=f"backend: {backend}\n")) == [], script


@pytest.mark.parametrize("watch", [[], ["--watch"]])
def test_closed_directories_do_not_tell_their_names(box, watch):
    box.write("~/.ssh/there")
    box.path("~/.ssh/link").symlink_to(box.write(box.outside / "target"))
    box.write(box.state / "there")
    for directory, words in [(box.path("~/.ssh"), "--read"), (box.state, "never be granted")]:
        answers = {
            lines(run(box, f"cat {directory}/{name}", *watch))[0].replace(name, "NAME")
            for name in ["there", "absent", "link"]
        }
        assert len(answers) == 1 and words in answers.pop()


def test_hostile_output_makes_one_harmless_line(box):
    target = box.write(box.outside / "a\x1b]0;x\x07$(b)\u202e")
    box.write("message", f"x: {target}: No such file or directory\n")
    script = "yes \"cat: '/x' '/y': No such file\" | head -n 50000; cat message; false"
    result = run(box, script)
    (line,) = lines(result)
    assert line.isascii() and line.isprintable()
    assert flags_of(box, line) == ["--read", str(target)]
    assert box.json("audit")[-1]["notes"] == [line.removeprefix("bailiff: ")]


@pytest.mark.parametrize("backend", BACKENDS)
def test_watching_lists_what_was_refused_in_silence(each_box, backend):
    box, out = each_box, each_box.outside
    for name in ["read", "removed", "moved"]:
        box.write(out / name)
    box.write(out / "program", "#!/bin/sh\n", mode=0o755)
    box.path("link").symlink_to(out / "read")
    script = f"""exec 2>/dev/null; cat ../../outside/read {out}/missing job.sh; rm link
        {out}/program; echo > {out}/new; mkdir {out}/made; unlink {out}/removed
        python3 -c 'import os; os.rename("{out}/moved", "here")'; true"""
    config = f"backend: {backend}\n"
    assert lines(run(box, script, config=config)) == []
    box.path("link").symlink_to(out / "read")
    listed = lines(run(box, script, "--watch", config=config))
    wanted = {"--read": "read program", "--write": "new made removed moved"}
    assert sorted(flags_of(box, line) for line in listed) == sorted(
        [flag, f"{out}/{name}"] for flag, names in wanted.items() for name in names.split()
    )
    assert [f"bailiff: {note}" for note in box.json("audit")[-1]["notes"]] == listed


def test_watching_says_when_it_has_no_list(box):
    box.write(".env")
    assert lines(run(box, "cat job.sh; ls -la", "--watch")) == [REFUSED + "nothing"]
    assert "local backend cannot watch" in run(box, "true", "--watch", "--backend", "local").stderr


def test_a_tool_is_pointed_to_its_manifest(box):
    box.configure("trial_runs: 0\n")
    box.write("job.sh", f"read -r line < {box.write(box.outside / 'f')}")
    box.bailiff("tool", "add", box.write("t.yaml", "name: t\ncommand: [sh, job.sh]\n"))
    box.bailiff("tool", "approve", "t")
    assert lines(box.bailiff("tool", "run", "t")) == [
        f"{REFUSED}reading {box.outside}/f; a tool gets only what its manifest declares"
    ]


def test_an_agent_can_watch(box):
    box.configure("autonomy: contained\n")
    box.write("job.sh", f"cat {box.write(box.outside / 'f')} 2>/dev/null")
    call = {
        "hook_event_name": "PreToolUse",
        "session_id": "s",
        "cwd": str(box.workspace),
        "tool_name": "Bash",
        "tool_input": {"command": "bailiff run --watch -c 'bash job.sh'"},
    }
    answer = json.loads(box.bailiff("hook", "claude", input=json.dumps(call)).stdout)
    result = box.execute(["bash", "-c", answer["hookSpecificOutput"]["updatedInput"]["command"]])
    assert flags_of(box, lines(result)[0]) == ["--read", f"{box.outside}/f"]

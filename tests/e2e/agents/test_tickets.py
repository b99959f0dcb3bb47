"""Tickets, the rewritten line, the pinned workspace and an agent's /tmp, through the real hook."""

import re
import shlex
import shutil
import time
from pathlib import Path

import pytest
from box import remove_tree
from hook_calls import allowed, approved, call, rewritten
from tmux import Tmux, untick

SHELLS = ["bash", "zsh", "dash"]


def evaluate(box, line, shell="bash", **options):
    """As an agent does: the shell evaluates the line, and then tells where it is."""
    script = 'eval "$1"; s=$?; pwd -P > "$2"; exit $s'
    where = box.root / "where"
    result = box.execute([shell, "-c", script, shell, line, where], **options)
    result.directory = where.read_text()[:-1]
    return result


def run(box, line, cwd=None):
    return evaluate(box, allowed(box, line, cwd), cwd=cwd or box.workspace)


def ticket_of(line):
    return re.search(r"--ticket (\w+)", line)[1]


def end_session(box):
    assert box.bailiff("session", "end", box.json("audit")[-1]["session"]).returncode == 0


def need(shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")


def test_an_approved_request_is_one_record_and_no_longer_a_question(each_box):
    box = each_box
    line = approved(box, "echo once >> made")
    assert box.json("pending") == []
    assert box.bailiff("deny", 1).returncode == 1
    assert not box.path("made").exists()
    assert evaluate(box, line).returncode == 0
    [record] = box.json("audit")
    assert (record["outcome"], record["answered_by"], record["scope"]) == ("success", "cli", "once")
    assert record["purpose"] == "Why not"
    assert box.bailiff("audit", "verify").returncode == 0


@pytest.mark.parametrize("asked", [False, True])
def test_of_many_redemptions_at_once_one_runs(box, asked):
    box.configure("" if asked else "autonomy: contained")
    line = (approved if asked else allowed)(box, "echo once >> made")
    results = [box.finish(child) for child in [box.spawn(["sh", "-c", line]) for _ in range(8)]]
    assert sorted(result.returncode for result in results) == [0] + [125] * 7
    assert box.path("made").read_text() == "once\n"
    assert len(box.json("audit")) == 1


def test_a_ticket_is_for_its_own_command_and_cannot_be_widened(box):
    ticket = ticket_of(approved(box, "touch made"))

    def refusal(*arguments):
        result = box.bailiff("run", "--ticket", *arguments)
        assert result.returncode == 125
        return result.stderr

    assert "another command" in refusal(ticket, "-c", "touch made ")
    assert "another command" in refusal(ticket, "--", "touch made")
    assert "--net cannot go with" in refusal(ticket, "--net", "all", "-c", "touch made")
    assert "is not a ticket" in refusal("../../bailiff.key", "-c", "touch made")
    assert "never issued" in refusal("0" * len(ticket), "-c", "touch made")
    [file] = box.state.glob("tmp/*/ticket-*")
    genuine = file.read_text()
    for edited in (genuine.replace(str(box.workspace), str(box.root)), ""):
        file.write_text(edited)
        assert "altered" in refusal(ticket, "-c", "touch made")
    assert not box.path("made").exists()

    for status in (0, 125):  # the second time, from a copy that was put back
        file.write_text(genuine)
        assert box.bailiff("run", "--ticket", ticket, "-c", "touch made").returncode == status


def test_the_redeeming_shells_environment_changes_nothing(box):
    for name in ("BAILIFF_HOME", "BAILIFF_SESSION"):
        del box.env[name]
    box.write("~/.config/bailiff/config.yaml", "autonomy: contained")
    other = {name: str(box.outside) for name in ("BAILIFF_HOME", "HOME", "XDG_CONFIG_HOME")}
    result = evaluate(box, allowed(box, "touch made"), env={**other, "BAILIFF_SESSION": "other"})
    assert result.returncode == 0, result
    [record] = box.json("audit")
    assert record["session"] != "other"
    assert list(box.outside.iterdir()) == []


def test_the_console_shows_a_held_request_as_ready_and_an_unused_one_as_unused(box):
    def ticks():
        return sum(map(int, Path(f"/proc/{console.program()}/stat").read_text().split()[13:15]))

    line = approved(box, "touch made")
    with Tmux(box) as console:
        assert "Pending (1)" not in console.wait_for("● ready")
        console.press("4")
        assert "refused in" not in console.wait_for("● ready", "approved, not yet run")
        before = ticks()
        time.sleep(0.5)
        assert ticks() - before < 15, "the console spins on a request that has no process"
        end_session(box)
        assert "missed" not in console.wait_for("✗ unused").lower()
    [record] = box.json("audit")
    assert record["outcome"] == "expired" and "never ran" in record["message"]
    assert evaluate(box, line).returncode == 125
    assert not box.path("made").exists()


def test_a_narrowed_answer_holds_at_redemption(box):
    outside = box.outside / "file"
    with Tmux(box) as console:
        hook = call(box, "Bash", {"command": f"touch inside; touch {outside}"})
        console.ready("$ touch inside")
        console.press("e")
        untick(console, "~/project")
        console.wait_for("withheld")
        console.press("o")
        line = rewritten(box, hook)
    assert "withheld" in evaluate(box, line).stderr
    assert outside.exists() and not box.path("inside").exists()


def test_a_grant_for_one_waiting_hook_settles_another(box):
    hooks = [call(box, "Bash", {"command": f"touch {name}"}) for name in "ab"]
    first, _ = box.pending(2)
    assert box.bailiff("approve", first["id"], "--scope", "session").returncode == 0
    assert [evaluate(box, rewritten(box, hook)).returncode for hook in hooks] == [0, 0]
    assert [record["answered_by"] for record in box.json("audit")] == ["cli", "grant"]


def revoke(box):
    assert box.bailiff("grants", "revoke", box.json("grants")[0]["id"]).returncode == 0


def forbid(box):
    box.configure("rules: [{prefix: [touch], action: deny}]")


def move(box):
    (box.outside / "asked").rmdir()
    (box.outside / "asked").symlink_to(box.mkdir(box.outside / "other"))


@pytest.mark.parametrize(
    "change, scope, cause",
    [(revoke, "permanent", "revoked"), (forbid, "once", "policy now"), (move, "once", "leads to")],
)
def test_a_change_after_the_approval_stops_the_run(box, change, scope, cause):
    target = box.mkdir(box.outside / "asked") / "made"
    line = approved(box, f"touch {target}", scope)
    change(box)
    result = evaluate(box, line)
    assert result.returncode == 125 and cause in result.stderr, result
    assert not target.exists()
    assert [record["outcome"] for record in box.json("audit")] == ["error"]


def test_what_is_no_longer_allowed_is_refused_without_waiting(box):
    box.configure("autonomy: contained")
    line = allowed(box, "touch made")
    box.configure("")
    result = evaluate(box, line)
    assert result.returncode == 126 and "needs the owner after all" in result.stderr
    assert not box.path("made").exists()


def test_another_directory_is_judged_again_and_never_inherits_an_approval(box):
    below = box.mkdir("below")
    assert evaluate(box, allowed(box, "pwd"), cwd=below).stdout == f"{below}\n"
    assert evaluate(box, allowed(box, "ls"), cwd=box.outside).returncode == 126
    result = evaluate(box, approved(box, "touch made"), cwd=below)
    assert result.returncode == 125 and "begin the command with cd" in result.stderr
    assert list(box.workspace.rglob("made")) == []


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize("start", ["", "cd .\n"])
def test_a_line_survives_byte_for_byte(box, shell, start):
    need(shell)
    controls = "".join(map(chr, [*range(1, 32), 127]))
    text = f"'' it's \"$(x)\" `y` \\ ) !! é 日本 {controls}\n" + "long " * 21000 + "\n"
    line = f"{start}cat - /dev/fd/3 3<<'END'\n{text}END\nexit 7"
    box.configure("autonomy: contained")
    strict = f"set -eu; eval {shlex.quote(allowed(box, line))}; echo carried on"
    result = box.execute([shell, box.write("script", strict)], input=b"in ", text=False)
    assert (result.returncode, result.stderr) == (7, b"")
    assert result.stdout == f"in {text}".encode()
    assert box.json("audit")[-1]["command"] == line


@pytest.mark.parametrize("shell", SHELLS)
def test_the_directory_lasts_and_stays_data(each_box, shell):
    need(shell)
    box = each_box
    hostile = box.mkdir("-'$(touch pwned)`touch pwned`; *\n")
    line = allowed(box, f"cd {shlex.quote(str(hostile))}")
    result = evaluate(box, f"cd() {{ touch pwned; }}; {line}; set | grep ^__bailiff", shell)
    assert (result.directory, result.stdout, result.stderr) == (str(hostile), "", "")
    assert list(box.root.rglob("pwned")) == []


@pytest.mark.parametrize(
    "line, status, output",
    [
        ("cd below; exit 3", 3, ""),
        ("trap 'echo bye' EXIT; cd below; false", 1, "bye\n"),
        ("set -eu; cd below; false; echo no", 1, ""),
        ("cd below; echo $# $0 # comment", 0, "0 bash\n"),
    ],
)
@pytest.mark.parametrize("backend", ["linux", "landlock"])
def test_the_directory_lasts_however_the_line_ends(box, backend, line, status, output):
    box.configure(f"{{autonomy: contained, backend: {backend}}}")
    below = box.mkdir("below")
    result = run(box, line)
    assert (result.returncode, result.stdout, result.stderr) == (status, output, "")
    assert result.directory == str(below)
    assert list(box.state.rglob(".bailiff*")) == []


def test_a_directory_that_only_the_sandbox_has_is_reported(box):
    box.configure("autonomy: contained")
    private = f"/tmp/{box.root.name}"
    result = run(box, f"mkdir {private} && cd {private}")
    assert (result.returncode, result.directory) == (0, str(box.workspace))
    assert "only inside the sandbox" in result.stderr


def test_a_session_keeps_its_first_workspace_until_it_ends(box):
    box.write(".bailiff.yaml", "rules: [{prefix: [date], action: deny}]")
    nested, other = box.mkdir("nested/.git").parent, box.mkdir("~/other/.git").parent
    assert run(box, "ls").returncode == 0
    assert run(box, "ls ..", nested).stdout == "nested\n"
    assert '"deny"' in box.finish(call(box, "Bash", {"command": "date"}, nested)).stdout
    for elsewhere in (other, box.home):
        hook = call(box, "Bash", {"command": "ls"}, elsewhere)
        [request] = box.pending()
        assert {"op": "+", "kind": "read", "value": str(elsewhere)} in request["diff"]
        box.bailiff("deny", request["id"])
        box.finish(hook)
    assert {record["workspace"] for record in box.json("audit")} == {str(box.workspace)}
    end_session(box)
    assert run(box, "date", other).returncode == 0
    assert box.json("audit")[-1]["workspace"] == str(other)


@pytest.fixture
def host_tmp(each_box):
    """A name in the host's /tmp that nothing has yet."""
    each_box.configure("autonomy: contained")
    path = Path("/tmp") / each_box.root.name
    yield path
    remove_tree(path)


def use_file(box, tool, path):
    result = box.finish(call(box, tool, {"file_path": str(path)}))
    assert result.returncode == 0 and "deny" not in result.stdout, result


def write_file(box, path, content):
    use_file(box, "Write", path)
    box.write(path, content)


def test_a_command_finds_what_the_write_tool_put_in_tmp_and_nothing_else(each_box, host_tmp):
    box = each_box
    box.write(host_tmp / "unrelated", "the host's")
    write_file(box, host_tmp / "main.sh", ". ./sibling.sh; ls; echo > new")
    write_file(box, host_tmp / "sibling.sh", "echo first")
    assert run(box, f"cd {host_tmp} && sh main.sh").stdout == "first\nmain.sh\nsibling.sh\n"
    write_file(box, host_tmp / "sibling.sh", "echo second")
    assert run(box, "sh main.sh", host_tmp).stdout == "second\nmain.sh\nnew\nsibling.sh\n"
    assert run(box, f"sh {host_tmp}/sibling.sh").stdout == "second\n"
    assert not (host_tmp / "new").exists()

    use_file(box, "Write", host_tmp / "unrelated")  # and then the tool did not write
    call(box, "Bash", {"command": f"cat {host_tmp}/unrelated"})
    assert box.pending()[0]["reasons"] == ["path_out_of_scope"]


def test_the_read_and_edit_tools_find_what_a_command_wrote(each_box, host_tmp):
    box, log = each_box, host_tmp / "log"
    assert run(box, f"mkdir {host_tmp}; echo one > {log}").returncode == 0
    assert not host_tmp.exists()
    use_file(box, "Read", log)
    assert log.read_text() == "one\n"
    use_file(box, "Edit", log)
    log.write_text("edited\n")
    assert run(box, f"echo two >> {log}").returncode == 0
    use_file(box, "Read", log)
    assert log.read_text() == "edited\ntwo\n"


def test_links_in_either_tmp_lead_to_no_other_file(each_box, host_tmp):
    box = each_box
    secret = box.write(box.outside / "secret", "secret")
    links = f"ln -s {secret} a; ln -s {secret.parent} d"
    box.write("plant.sh", f"mkdir {host_tmp}; cd {host_tmp}; {links}")
    assert run(box, "sh plant.sh").returncode == 0
    use_file(box, "Read", host_tmp / "a")
    use_file(box, "Read", host_tmp / "d/secret")
    assert not host_tmp.exists()

    write_file(box, host_tmp / "a", "new")
    write_file(box, host_tmp / "d/secret", "new")
    use_file(box, "Write", host_tmp / "b")
    (host_tmp / "b").symlink_to(secret)
    box.write("look.sh", f"cat {host_tmp}/a {host_tmp}/b")
    assert run(box, "sh look.sh").stdout == "new"
    assert secret.read_text() == "secret"

"""Previewing a request that waits, and answering it by applying the preview."""

import fcntl
import json
import signal
import subprocess
import time

import pytest
from agents import StandIn
from box import eventually
from mcp_client import Client, text

# Each run of it leaves another line, so a second one shows.
LINE = "echo ran >> log; echo out-$TERM; echo err >&2; exit 3"
ENDLESS = "echo ran >> log; test -e go || sleep 300"


def ask(box, *arguments, **options):
    child = box.start(*arguments, **options)
    return child, box.pending()[0]["id"]


def preview(box, id):
    return box.json("preview", "--request", id)[0]


def apply(box, id, *flags):
    result = box.bailiff("apply", id, *flags)
    assert result.returncode == 0, result


def begin_preview(box, id):
    viewer = box.start("preview", "--request", id)
    eventually(lambda: list(box.state.glob(f"previews/{id}/*/log")), "the preview to start")
    return viewer


def leftovers(box):
    box.json("pending")
    return [*box.state.glob("previews/[0-9]*"), *box.state.glob("*/[0-9].*")]


def test_applying_is_the_answer_and_can_be_undone(each_box):
    box = each_box
    child, id = ask(box, "run", "-c", LINE, env={"TERM": "own"})
    seen = preview(box, id)
    assert (seen["exit_code"], seen["stdout"], seen["stderr"]) == (3, "out-own\n", "err\n")
    assert [(c["path"], c["change"]) for c in seen["changes"]] == [("log", "added")]
    assert not box.path("log").exists() and box.pending()[0]["deadline"]
    apply(box, id)
    result = box.finish(child)
    assert (result.returncode, result.stdout) == (3, "out-own\n") and "\nerr\n" in result.stderr
    assert box.path("log").read_text() == "ran\n"
    (row,) = box.json("audit")
    assert (row["outcome"], row["exit_code"], row["answered_by"]) == ("success", 3, "cli")
    assert "applied from a preview" in row["notes"][0]
    assert box.bailiff("approve", id).returncode == 1
    box.bailiff("undo", id).check_returncode()
    assert not box.path("log").exists()
    box.bailiff("audit", "verify").check_returncode()


def test_json_and_code_get_the_previewed_result(box):
    child, id = ask(box, "code", "--json", "--runtime", "bash", box.write("s.sh", LINE))
    preview(box, id)
    apply(box, id)
    result = json.loads(box.finish(child).stdout)
    assert (result["exit_code"], result["stderr"]) == (3, "err\n")
    assert box.path("log").read_text() == "ran\n"


def test_an_mcp_call_gets_the_previewed_result(box):
    client = Client(box)
    call = client.start("run", command=LINE)
    id = box.pending()[0]["id"]
    preview(box, id)
    apply(box, id)
    assert "out-xterm" in text(client.response(call)["result"])
    assert box.path("log").read_text() == "ran\n"


def test_a_hooks_ticket_replays_once(box):
    agent = StandIn(box)
    hook = agent.start(agent.shell_event("printf '\\0\\377'; " + LINE))
    id = box.pending()[0]["id"]
    preview(box, id)
    apply(box, id)
    answer = agent.finish(hook)
    result = agent.execute(answer, text=False)
    assert (result.returncode, result.stdout) == (3, b"\0\377out-xterm-256color\n")
    assert agent.execute(answer).returncode == 125
    assert box.path("log").read_text() == "ran\n"


def test_the_input_is_left_for_the_real_run(box):
    with box.write("input", "precious\n").open() as stdin:
        child, id = ask(box, "run", "-c", "tee copy", stdin=stdin)
    assert preview(box, id)["stdout"] == ""
    box.bailiff("approve", id).check_returncode()
    assert box.finish(child).stdout == "precious\n"
    assert box.bailiff("apply", id).returncode == 1
    assert box.path("copy").read_text() == "precious\n" and leftovers(box) == []


def test_a_conflict_leaves_it_waiting(box):
    child, id = ask(box, "run", "-c", LINE)
    preview(box, id)
    box.write("log", "mine\n")
    refused = box.bailiff("apply", id)
    assert refused.returncode == 1 and "log" in refused.stderr
    preview(box, id)
    apply(box, id)
    assert box.finish(child).returncode == 3 and box.path("log").read_text() == "mine\nran\n"


def test_an_escalation_needs_its_confirmation(box):
    box.configure("rules: [{prefix: [touch], action: escalate}]\n")
    child, id = ask(box, "run", "-c", "touch made")
    preview(box, id)
    assert "--confirm" in box.bailiff("apply", id).stderr and not box.path("made").exists()
    apply(box, id, "--confirm")
    assert box.finish(child).returncode == 0 and box.path("made").exists()


@pytest.mark.parametrize("how", ["approve", "deny", "cancel", "SIGTERM", "SIGKILL"])
def test_ending_a_preview_under_way_leaves_nothing(box, how):
    child, id = ask(box, "run", "-c", ENDLESS)
    viewer = begin_preview(box, id)
    if how == "cancel":
        viewer.send_signal(signal.SIGINT)
        assert "cancelled" in box.finish(viewer).stderr
        eventually(lambda: not leftovers(box), "the preview to go")
        box.bailiff("deny", id).check_returncode()
    elif how.startswith("SIG"):
        child.send_signal(signal.Signals[how])
    else:
        box.bailiff(how, id).check_returncode()
    if how == "approve":
        eventually(box.path("log").exists, "the real run")
        box.bailiff("stop", id).check_returncode()
    box.finish(child)
    assert how == "cancel" or box.finish(viewer).returncode != 0
    assert box.path("log").exists() == (how == "approve")
    assert leftovers(box) == []
    outcome = "denied" if how in ("deny", "cancel") else "interrupted"
    assert box.json("audit")[0]["outcome"] == outcome


def test_the_clock_stands_still_for_a_preview_and_a_reader(box):
    child, id = ask(box, "run", "--wait", "3", "-c", ENDLESS)
    viewer = begin_preview(box, id)
    (order,) = box.state.glob(f"*/{id}.order")
    time.sleep(3)
    assert box.pending()[0]["deadline"] is None
    with order.with_suffix(".reading").open("w") as reading:
        fcntl.flock(reading, fcntl.LOCK_SH)
        viewer.terminate()
        eventually(lambda: not list(box.state.glob("previews/[0-9]*")), "the preview to go")
        time.sleep(0.5)
        assert box.pending()[0]["deadline"] is None
    assert "expired" in box.finish(child).stderr and leftovers(box) == []


def test_a_hook_answers_in_time_during_a_preview(box):
    agent = StandIn(box)
    hook = agent.start(agent.shell_event(ENDLESS), "--deadline", "5")
    begin_preview(box, box.pending()[0]["id"])
    assert "expired unanswered" in agent.finish(hook).denial and leftovers(box) == []


def test_a_preview_outlasts_its_hook(box):
    agent = StandIn(box)
    hook = agent.start(agent.shell_event(LINE), "--wait", "2")
    id = box.pending()[0]["id"]
    preview(box, id)
    assert agent.finish(hook).denial
    apply(box, id)
    assert box.path("log").read_text() == "ran\n"


@pytest.mark.parametrize("delay", [0, 0.01, 0.03, 0.1])
def test_a_killed_apply_and_an_approval_never_both_count(box, delay):
    line = "for i in $(seq 300); do echo ran >> f$i; done"
    child, id = ask(box, "run", "-c", line)
    preview(box, id)
    applier = box.start("apply", id)
    time.sleep(delay)
    applier.kill()
    eventually(lambda: box.bailiff("approve", id) and child.poll() is not None, "an answer")
    assert child.returncode == 0
    assert [path.read_text() for path in box.workspace.glob("f*")] == ["ran\n"] * 300


def test_what_is_no_command_says_why(box):
    box.configure("autonomy: strict\n")
    _, id = ask(box, "file", "write", "new", stdin=subprocess.DEVNULL)
    assert "file operation" in box.bailiff("preview", "--request", id).stderr
    box.bailiff("deny", id).check_returncode()
    assert "not waiting" in box.bailiff("preview", "--request", id).stderr
    _, id = ask(box, "run", "--background", "-c", "true")
    assert "background" in box.bailiff("preview", "--request", id).stderr
    box.bailiff("deny", id).check_returncode()

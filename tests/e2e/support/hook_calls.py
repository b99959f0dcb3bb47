"""Calls `bailiff hook claude`, and reads the line that it gives the agent to run."""

import json
import tempfile


def call(box, tool, tool_input, cwd=None):
    """Starts the hook on one tool call."""
    event = {
        "session_id": "one",
        "cwd": str(cwd or box.workspace),
        "hook_event_name": "PreToolUse",
        "tool_name": tool,
        "tool_input": tool_input,
    }
    with tempfile.TemporaryFile("w+") as stdin:
        json.dump(event, stdin)
        stdin.seek(0)
        return box.start("hook", "claude", stdin=stdin)


def rewritten(box, hook):
    answer = json.loads(box.finish(hook).stdout)["hookSpecificOutput"]
    assert answer["permissionDecision"] == "allow", answer
    return answer["updatedInput"]["command"]


def allowed(box, line, cwd=None):
    return rewritten(box, call(box, "Bash", {"command": line}, cwd))


def approved(box, line, scope="once"):
    hook = call(box, "Bash", {"command": line, "description": "Why not"})
    [request] = box.pending()
    assert box.bailiff("approve", request["id"], "--scope", scope).returncode == 0
    return rewritten(box, hook)

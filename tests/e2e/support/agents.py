"""Stand-ins for the four agents: each calls the hook in its own format, and reads its answer."""

import json
import subprocess
from collections import namedtuple

NAMES = ["claude", "codex", "gemini", "cursor"]
EVENTS = dict(zip(NAMES, ["PreToolUse", "PreToolUse", "BeforeTool", "preToolUse"]))
SHELLS = dict(zip(NAMES, ["Bash", "Bash", "run_shell_command", "Shell"]))

# `denial` is the reason or None, and `rewritten` the tool's new input or None.
Answer = namedtuple("Answer", "denial rewritten raw")


class StandIn:
    def __init__(self, box, name="claude", session="s-1"):
        self.box, self.name, self.session = box, name, session

    def event(self, tool, arguments, **more):
        event = {"hook_event_name": EVENTS[self.name], "cwd": str(self.box.workspace)}
        if self.name == "cursor":
            event.update(conversation_id=self.session, workspace_roots=[event["cwd"]])
        else:
            event.update(session_id=self.session, transcript_path=None)
        return {**event, "tool_name": tool, "tool_input": arguments, **more}

    def shell_event(self, command, **arguments):
        return self.event(SHELLS[self.name], {"command": command, **arguments})

    def start(self, event, *flags):
        """The hook's own directory is never the workspace. None leaves its stdin open."""
        options = {"cwd": self.box.outside, "stdin": subprocess.PIPE, "text": False}
        if event is None:
            return self.box.start("hook", self.name, *flags, **options)
        data = event if isinstance(event, bytes) else json.dumps(event).encode()
        with self.box.write(self.box.root / f"event-{id(data)}", data).open("rb") as stdin:
            self.box.path(stdin.name).unlink()
            return self.box.start("hook", self.name, *flags, **{**options, "stdin": stdin})

    def finish(self, child):
        result = self.box.finish(child)
        assert result.returncode == 0, result
        raw = json.loads(result.stdout) if result.stdout else None
        if raw is None:
            assert self.name != "cursor", "with failClosed, Cursor takes silence as a failure"
            return Answer(None, None, None)
        if self.name == "cursor":
            denied = raw["permission"] == "deny"
            return Answer(raw["agent_message"] if denied else None, raw.get("updated_input"), raw)
        inner = raw.get("hookSpecificOutput", {})
        if self.name == "gemini":
            denied = raw["decision"] == "deny"
            return Answer(raw["reason"] if denied else None, inner.get("tool_input"), raw)
        assert list(raw) == ["hookSpecificOutput"] and inner["hookEventName"] == "PreToolUse"
        if inner["permissionDecision"] == "deny":
            assert inner["permissionDecisionReason"]
            return Answer(inner["permissionDecisionReason"], None, raw)
        assert inner["permissionDecision"] == "allow"
        assert self.name == "claude" or "updatedInput" in inner, "Codex would run the original"
        return Answer(None, inner.get("updatedInput"), raw)

    def ask(self, event, *flags):
        return self.finish(self.start(event, *(flags or ("--wait", "0"))))

    def ask_and_approve(self, event, scope="once"):
        """Returns the request as the owner saw it, and the answer."""
        child = self.start(event)
        (row,) = self.box.pending()
        self.box.bailiff("approve", row["id"], "--scope", scope, "--confirm").check_returncode()
        return row, self.finish(child)

    def execute(self, answer, after="", **options):
        assert answer.rewritten, answer
        return self.box.execute(["bash", "-c", answer.rewritten["command"] + after], **options)

    def run(self, command, **arguments):
        return self.execute(self.ask(self.shell_event(command, **arguments)))

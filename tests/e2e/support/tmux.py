"""A real terminal for one test: a tmux server of its own, run as the box's user."""

import re
import shlex
import time

from box import eventually

ARMING_SECONDS = 0.5
BETWEEN_KEYS_SECONDS = 0.06  # keys that come much faster are taken for a paste


class Tmux:
    """One window with an interactive bash, in which `command` has been typed."""

    def __init__(self, box, command="bailiff", size=(120, 36), env=None, name="terminal"):
        self.box = box
        self.socket = box.root / f"{name}.socket"
        settings = box.write(
            box.root / "tmux.conf",
            "set -g status off\nset -g default-terminal tmux-256color\nset -g escape-time 0\n",
        )
        assignments = [f"{key}={value}" for key, value in {**box.env, **(env or {})}.items()]
        assignments.remove(f"TERM={box.env['TERM']}")
        assignments.append("HISTFILE=")  # or the shell writes to the home while that is being removed
        shell = shlex.join(["exec", "env", *assignments, "PS1=ready> ", "bash", "--norc", "--noprofile"])
        self.tmux("-f", settings, "new-session", "-d", "-x", size[0], "-y", size[1], shell)
        self.wait_for("ready>")
        self.shell(command)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.tmux("kill-server")

    def tmux(self, *arguments):
        argv = ["tmux", "-u", "-S", self.socket, *arguments]
        result = self.box.execute(argv, env={"SHELL": "/bin/sh"})
        assert result.returncode == 0, result
        return result.stdout

    def shell(self, command):
        self.tmux("send-keys", "-l", command + "\n")

    def screen(self, colours=False):
        return self.tmux("capture-pane", "-p", *(["-e"] if colours else []))

    def variable(self, name):
        return self.tmux("display-message", "-p", f"#{{{name}}}").strip()

    def program(self):
        """The process that the shell has started."""
        children = self.box.execute(["pgrep", "-P", self.variable("pane_pid")])
        return int(children.stdout)

    def wait_until(self, holds, what):
        """Returns the first screen for which `holds` does."""
        try:
            return eventually(lambda: shown if holds(shown := self.screen()) else None, what)
        except AssertionError as failure:
            raise AssertionError(f"{failure}; the screen shows:\n{self.screen()}") from None

    def wait_for(self, *texts):
        return self.wait_until(lambda shown: all(text in shown for text in texts), texts)

    def ready(self, *texts):
        """Waits until the texts show and the answer keys work."""
        self.wait_for(*texts)
        time.sleep(ARMING_SECONDS + 0.2)
        return self.wait_until(lambda shown: "keys are off" not in shown, "the answer keys")

    def press(self, *keys):
        """Presses keys by their tmux names, one at a time."""
        for key in keys:
            self.tmux("send-keys", key)
            time.sleep(BETWEEN_KEYS_SECONDS)

    def enter(self, text):
        """Types text at a prompt, and presses Enter once it shows."""
        self.tmux("send-keys", "-l", text)
        self.wait_for(f": {text}")
        self.press("Enter")

    def paste(self, text, bracketed):
        self.tmux("set-buffer", text)
        self.tmux("paste-buffer", *(["-p"] if bracketed else []))

    def resize(self, columns, rows):
        self.tmux("resize-window", "-x", columns, "-y", rows)


def untick(console, text):
    """Moves down the checklist to the line that ends with `text`, and unticks it."""
    lines = re.findall(r"\[[x ]\] (.*?) *│", console.wait_for("Narrow #"))
    place = next(i for i, line in enumerate(lines) if line.endswith(text))
    console.press("g", *["j"] * place, "Space")

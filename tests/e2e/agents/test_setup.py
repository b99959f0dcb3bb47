"""`bailiff setup`, and what `doctor` says about it."""

import json
import os
import shlex
import shutil

import pytest
from box import ORDINARY_UID
from tmux import Tmux

FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "cursor": ".cursor/hooks.json",
}
EVENTS = {"claude": "PreToolUse", "codex": "PreToolUse", "gemini": "BeforeTool", "cursor": "preToolUse"}
OTHER = {"matcher": "Bash", "hooks": [{"type": "command", "command": "lint hook claude"}]}
BUSY = {"model": "é", "hooks": {"PreToolUse": [OTHER], "Stop": []}, "env": {"KEY": "hunter2"}}


def set_up(box, *arguments, **options):
    result = box.bailiff("setup", *arguments, **options)
    assert result.returncode == 0, result
    return result.stdout


def commands(path, agent="claude"):
    entries = json.loads(path.read_bytes())["hooks"][EVENTS[agent]]
    return [hook["command"] for entry in entries for hook in entry.get("hooks", [entry])]


def command(box, agent="claude"):
    return f"{box.binary} hook {agent} --deadline 600"


def doctor(box, **options):
    result = box.bailiff("doctor", "--json", **options)
    report = json.loads(result.stdout)
    assert result.returncode == bool(report["problems"])
    return report


def connected(box, **options):
    return [agent["name"] for agent in doctor(box, **options)["agents"] if agent["connected"]]


@pytest.mark.parametrize("agent", FILES)
@pytest.mark.parametrize("flags", [[], ["--project"]])
def test_connecting_and_removing(box, agent, flags):
    path = box.path(FILES[agent] if flags else f"~/{FILES[agent]}")
    assert connected(box) == []
    shown = set_up(box, agent, *flags)
    assert [line[2:] for line in shown.splitlines() if line[:2] == "+ "] == path.read_text().splitlines()
    assert ("Type /hooks" in shown) == (agent == "codex")
    assert "console" in shown
    settings = json.loads(path.read_text())
    [entry] = settings["hooks"][EVENTS[agent]]
    hook = {"command": command(box, agent), "timeout": 600000 if agent == "gemini" else 600}
    if agent == "cursor":
        assert settings["version"] == 1
        assert entry == {"matcher": entry["matcher"], **hook, "failClosed": True}
    else:
        assert entry["hooks"] == [{"type": "command", **hook}]
    assert connected(box) == [agent]
    assert f"connected, in {path}" in box.bailiff("doctor").stdout

    inode = path.stat().st_ino
    assert "already has the hook" in set_up(box, agent, *flags)
    assert path.stat().st_ino == inode

    set_up(box, agent, *flags, "--remove")
    assert not path.exists()
    assert "nothing was changed" in set_up(box, agent, *flags, "--remove")


@pytest.mark.parametrize("agent", FILES)
def test_every_layout_comes_back_byte_for_byte(box, agent):
    for text in [
        "",
        " \n",
        "{}",
        "{}\n",
        "{\n}\n",
        '{"version": 1}',
        '{"hooks":{}}',
        '{\n  "hooks": {\n    "%s": [ ]\n  }\n}' % EVENTS[agent],
        '{"a": 123456789012345678901234567890, "b": 1.10, "c": 1E400, "a": "\\u0000\\ud800\\/"}',
        json.dumps(BUSY),
        json.dumps(BUSY, indent=4, ensure_ascii=False),
        json.dumps(BUSY, indent="\t").replace("\n", "\r\n") + "\r\n",
        "\ufeff" + json.dumps(BUSY, indent=2),
    ]:
        path = box.write(f"~/{FILES[agent]}", text)
        set_up(box, agent)
        assert commands(path, agent).count(command(box, agent)) == 1
        if text.strip():
            old, new = json.loads(text.encode()), json.loads(path.read_bytes())
            assert all(new[key] == old[key] for key in old if key != "hooks")
        assert path.read_bytes().startswith(b"\xef\xbb\xbf") == (text[:1] == "\ufeff" and agent == "claude")
        set_up(box, agent, "--remove")
        assert path.read_bytes() == text.encode()
    assert list(box.state.glob("settings/*")) == []


@pytest.mark.parametrize("indent, newline", [(4, "\n"), ("\t", "\r\n")])
def test_the_hook_takes_the_file_s_layout(box, indent, newline):
    path = box.write("~/.claude/settings.json", json.dumps(BUSY, indent=indent).replace("\n", newline))
    assert "hunter2" not in set_up(box, "claude")
    settings = json.loads(path.read_bytes())
    assert path.read_bytes().decode() == json.dumps(settings, indent=indent).replace("\n", newline)
    settings["hooks"]["PreToolUse"].pop()
    del settings["disableSkillShellExecution"]
    assert json.dumps(settings) == json.dumps(BUSY)


@pytest.mark.parametrize(
    "text",
    [
        '// mine\n{\n  "url": "http://x/*" // why\n  /* "hooks": 1, */\n}\n',
        '{\n  "hooks": { // none yet\n  }\n}',
        '{"a": 1 // why\n}',
        "// nothing",
    ],
)
def test_gemini_s_comments_stay(box, text):
    path = box.write("~/.gemini/settings.json", text)
    set_up(box, "gemini")
    assert connected(box) == ["gemini"]
    remaining = iter(path.read_text())
    assert all(character in remaining for character in text)
    set_up(box, "gemini", "--remove")
    assert path.read_text() == text


def test_removing_keeps_later_edits_and_a_neighbour_in_the_same_group(box):
    path = box.write("~/.claude/settings.json", "{}")
    set_up(box, "claude")
    settings = {**json.loads(path.read_text()), "model": "new"}
    [entry] = settings["hooks"]["PreToolUse"]
    entry["hooks"] += OTHER["hooks"]
    path.write_text(json.dumps(settings, indent=2))
    set_up(box, "claude", "--remove")
    del entry["hooks"][0]
    del settings["disableSkillShellExecution"]
    assert path.read_text() == json.dumps(settings, indent=2)


@pytest.mark.parametrize(
    "content, cause",
    [
        ('{\n"a": 1,\n}', ":2: a comma with nothing after it"),
        ('{\n"a": 1\n"b": 2}', ":3: expected a comma or }"),
        ('{\n// why\n"a": 1}', ":2: a comment"),
        ('{"a": [1, ', ":1: expected a value, but the file ends"),
        ('{"a": "C:\\dir"}', ":1: an unknown escape"),
        ('{"a": 01}', ":1: expected a comma"),
        ("{}\n{}", ":2: expected the end of the file"),
        ("[]", ":1: the settings must be an object"),
        ('{\n"hooks": []}', ':2: "hooks" must be an object'),
        ('{"hooks": {"PreToolUse": {}}}', ':1: "PreToolUse" must be a list'),
        ('{"hooks": {},\n"hook\\u0073": {}}', ':2: "hooks" is there twice'),
        ("[" * 1000, ":1: it is nested too deeply"),
        ("{}".encode("utf-16"), ":1: it is UTF-16"),
        (b'{\n"a": "\xe9"}', ":2: it is not UTF-8"),
        (b"{}\0x", ":1: it is not UTF-8"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_file_that_cannot_be_parsed_is_untouched(box, content, cause):
    path = box.write("~/.claude/settings.json", content)
    before = path.read_bytes()
    for flags in (["--trust"], ["--remove"]):
        result = box.bailiff("setup", "claude", *flags)
        assert result.returncode == 1
        assert f"{path}{cause}" in result.stderr
        assert path.read_bytes() == before
    assert box.json("grants") == []


def test_a_link_its_target_s_mode_and_its_owner_stay(each_box):
    box = each_box
    target = box.write("~/dotfiles/claude.json", '{"a": 1}', mode=0o640)
    if os.geteuid() == 0:
        os.chown(target, ORDINARY_UID, ORDINARY_UID)
    before = target.stat()
    link = box.mkdir("~/.claude") / "settings.json"
    link.symlink_to("../dotfiles/claude.json")
    assert "-> ~/dotfiles/claude.json" in set_up(box, "claude")
    assert link.is_symlink() and commands(target) == [command(box)]
    after = target.stat()
    assert (after.st_mode, after.st_uid, after.st_gid) == (before.st_mode, before.st_uid, before.st_gid)
    assert after.st_ino != before.st_ino  # replaced in one step
    assert list(target.parent.iterdir()) == [target]

    if box.uid is not None or os.geteuid() != 0:
        target.chmod(0o440)
        assert "Permission denied" in box.bailiff("setup", "claude", "--remove").stderr
        assert commands(target) == [command(box)]
    target.unlink()
    assert "is a link to a file that is not there" in box.bailiff("setup", "claude").stderr


@pytest.mark.parametrize(
    "agent, variable, below",
    [
        ("claude", "CLAUDE_CONFIG_DIR", "settings.json"),
        ("codex", "CODEX_HOME", "hooks.json"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json"),
    ],
)
def test_the_agent_s_own_variable_moves_the_file(box, agent, variable, below):
    env = {variable: str(box.outside)}
    set_up(box, agent, env=env)
    assert commands(box.outside / below, agent) == [command(box, agent)]
    assert (connected(box, env=env), connected(box)) == ([agent], [])


def test_a_program_that_has_gone_is_reported_and_replaced(box):
    old = shutil.copy(box.binary, box.mkdir("~/it's $odd") / "bailiff")
    assert box.execute([old, "setup", "claude"]).returncode == 0
    path = box.path("~/.claude/settings.json")
    assert shlex.split(commands(path)[0])[0] == str(old)
    assert str(old) in doctor(box)["agents"][0]["notes"][0]
    old.unlink()
    assert connected(box) == []
    assert f"{old}, is gone; run `bailiff setup claude`" in box.bailiff("doctor").stdout
    assert len(doctor(box)["problems"]) == 1
    set_up(box, "claude")
    assert commands(path) == [command(box)]
    assert doctor(box)["problems"] == []


def test_hooks_written_by_hand_become_one(box):
    by_hand = {"matcher": "Bash", "hooks": [{"type": "command", "command": "bailiff hook claude"}]}
    path = box.write("~/.claude/settings.json", json.dumps({"hooks": {"PreToolUse": [by_hand, OTHER, by_hand]}}))
    set_up(box, "claude")
    assert commands(path) == ["lint hook claude", command(box)]


@pytest.mark.parametrize(
    "agent, settings", [("claude", {"disableAllHooks": True}), ("gemini", {"hooksConfig": {"enabled": False}})]
)
def test_hooks_that_are_switched_off_do_not_count(box, agent, settings):
    box.write(f"~/{FILES[agent]}", json.dumps(settings))
    assert "switches every hook off" in set_up(box, agent)
    assert connected(box) == []
    assert "switches hooks off" in doctor(box)["problems"][0]


def test_trust_needs_the_flag_in_a_script(each_box):
    box = each_box
    assert "--trust" in set_up(box, "claude", input="y\n")
    assert "trust" not in set_up(box, "claude", "--no-trust")
    assert box.check("touch a")["decision"] == "ask"
    set_up(box, "claude", "--trust")
    assert "already trusted" in set_up(box, "codex", "--trust")
    assert [grant["workspace"] for grant in box.json("grants")] == [str(box.workspace)]
    assert box.check("touch a")["decision"] == "allow"


def test_trust_is_offered_on_a_terminal(box):
    with Tmux(box, "bailiff setup claude") as terminal:
        terminal.wait_for("Trust this workspace? [y/N]")
        terminal.shell("")
        terminal.wait_for("is not trusted")
        assert box.json("grants") == []
        terminal.shell("clear; bailiff setup claude")
        terminal.wait_until(lambda shown: shown.rstrip().endswith("[y/N]"), "the question")
        terminal.shell("y")
        terminal.wait_for("Trusted ~/project")
    assert box.check("touch a")["decision"] == "allow"


def test_a_home_directory_is_neither_trusted_nor_a_project(box):
    for flag in ("--trust", "--project"):
        result = box.bailiff("setup", "claude", flag, cwd=box.home)
        assert result.returncode == 2 and "home directory" in result.stderr
    assert not box.path("~/.claude").exists()
    assert "trust" not in set_up(box, "claude", cwd=box.home)


def test_wrong_usage(box):
    assert "claude, codex, gemini or cursor" in box.bailiff("setup", "vim").stderr
    for arguments in (["vim"], [], ["claude", "--trust", "--remove"]):
        assert box.bailiff("setup", *arguments).returncode == 2


@pytest.mark.parametrize("restricted", [0, 1])
def test_doctor_points_to_the_apparmor_profile(box, restricted):
    """In namespaces of the test's own, where no more can be made and the sysctl is a plain file."""
    line = f"""echo 0 > /proc/sys/user/max_user_namespaces && mount -t tmpfs none /proc/sys/kernel || exit 77
        echo {restricted} > /proc/sys/kernel/apparmor_restrict_unprivileged_userns; bailiff doctor"""
    result = box.execute(["unshare", "--user", "--map-root-user", "--mount", "sh", "-c", line])
    if result.returncode == 77 or result.stderr.startswith("unshare:"):
        pytest.skip(f"cannot imitate the restriction here: {result.stderr}")
    assert "unavailable" in result.stdout
    assert ("apparmor_parser -r /etc/apparmor.d/bailiff" in result.stdout) == bool(restricted)

"""Each file that people write gives the clean file's result, or its name, a line and the cause."""

import json
import os
import re
from collections import namedtuple

import pytest

RULES = """\
- prefix: [git, push]
  action: deny
- prefix: [make]
  action: sandbox
  dangerous: true
"""
CONFIG = """\
autonomy: strict
trial_runs: 5
paths:
  deny: [/srv/secret]
  max_file_size: 1048576
backends:
  docker:
    limits: true
"""
WORKSPACE = """\
autonomy: strict
always_sandbox: [make]
paths:
  deny: [/srv/secret]
"""
LIMITS = """\
  max_memory_mb: 64
  max_execution_time: 300
  no_fork: false
  read: [/srv/data]
"""
TOOL = "name: count\ncommand: [wc, -w]\n"
CATALOGUE = """\
frob:
  level: caution
  runs_code: true
  operands: [write]
"""
CLAUDE = """\
{
  "permissions": {
    "allow": ["Bash(ls:*)"],
    "deny": ["Bash(git push:*)"]
  }
}
"""
CODEX = """\
prefix_rule(pattern = ["ls"])
prefix_rule(
  pattern = ["git", "push"],
  decision = "forbidden",
)
"""


def verdicts(result):
    return [json.loads(line)["decision"] for line in result.stdout.splitlines()]


def judge(box, *lines):
    batch = "".join(json.dumps({"command": line}) + "\n" for line in lines)
    return box.bailiff("check", "--batch", input=batch)


def use_config(box, _):
    result = judge(box, "ls", "cat /srv/secret")
    return result, result.returncode or verdicts(result) == ["ask", "deny"]


def use_workspace(box, _):
    if (listed := box.bailiff("rules", "list")).returncode:
        return listed, False
    return use_config(box, None)


def listed_rules(box):
    return [(r["action"], r["prefix"], r["dangerous"]) for r in box.json("rules", "list")]


def use_rules(box, _):
    result = box.bailiff("rules", "list")
    wanted = [("deny", ["git", "push"], False), ("sandbox", ["make"], True)]
    return result, result.returncode or listed_rules(box) == wanted


def use_manifest(box, path):
    result = box.bailiff("tool", "add", path)
    shown = " ".join(box.bailiff("tool", "show", "count").stdout.split())
    wanted = ["memory 64 MB", "timeout 300 s", "fork allow", "read /srv/data", "net deny"]
    return result, all(line in shown for line in wanted)


def use_presets(box, _):
    return use_manifest(box, box.write("tool.yaml", TOOL + "base_preset: my_preset\n"))


def use_catalogue(box, _):
    result = box.bailiff("check", "--json", "-c", "frob /srv/out")
    found = json.loads(result.stdout) if result.returncode == 0 else None
    return result, found and found["risk"] == "caution" and "/srv/out" in found["needs"]["write"]


def use_import(box, path):
    result = box.bailiff("rules", "import", path)
    if result.returncode:
        assert listed_rules(box) == []
    return result, listed_rules(box) == [("allow", ["ls"], False), ("deny", ["git", "push"], False)]


def use_setup(box, path):
    before = path.read_bytes() if path.is_file() else None
    result = box.bailiff("setup", "claude")
    if result.returncode:
        assert before is None or path.read_bytes() == before
        return result, False
    saved = json.loads(path.read_text("utf-8-sig"))
    hook = saved.pop("hooks")["PreToolUse"][0]["hooks"][0]["command"]
    del saved["disableSkillShellExecution"]
    return result, "hook claude" in hook and saved == json.loads(before.strip() or "{}")


# `key` is the setting that the variants spoil.
Format = namedtuple("Format", "path text use key")
FORMATS = {
    "config": Format("config.yaml", CONFIG, use_config, "autonomy"),
    "backends": Format("config.yaml", CONFIG, use_config, "limits"),
    "rules": Format("rules.yaml", RULES, use_rules, "dangerous"),
    "workspace": Format("./.bailiff.yaml", WORKSPACE, use_workspace, "autonomy"),
    "manifest": Format("./t.yaml", f"{TOOL}overrides:\n{LIMITS}", use_manifest, "max_memory_mb"),
    "presets": Format("presets.yaml", f"My-Preset:\n{LIMITS}", use_presets, "max_memory_mb"),
    "catalogue": Format("catalogue.yaml", CATALOGUE, use_catalogue, "level"),
    "claude": Format("./settings.json", CLAUDE, use_import, "deny"),
    "codex": Format("./default.rules", CODEX, use_import, "decision"),
    "setup": Format("~/.claude/settings.json", CLAUDE, use_setup, "deny"),
}
YAML = [name for name, form in FORMATS.items() if form.path.endswith(".yaml")]
JSON = ["claude", "setup"]


def place(box, form):
    return box.path(form.path) if "/" in form.path else box.state / form.path


def use(box, name, content):
    form = FORMATS[name]
    return form.use(box, box.write(place(box, form), content))


def assert_refused(result, name, line, cause):
    file = re.escape(os.path.basename(FORMATS[name].path))
    assert result.returncode in (1, 2), result
    assert re.search(f"{file}:{line}: .*{cause}", result.stderr), result


def replacing(*pairs):
    def change(text):
        for old, new in pairs:
            text = re.sub(old, new, text, flags=re.MULTILINE)
        return text

    return change


def upper(match):
    return match[0].upper()


def through_anchors(text):
    """One setting comes from a merged map, and a message from an alias."""
    text = re.sub(r"(?m)^( *)(autonomy|dangerous|level|max_memory_mb): (.*)", r"\1<<: &m {\2: \3}", text)
    return text.replace("action: sandbox", "action: &a sandbox\n  message: *a")


MARKED = {
    "utf-16le": lambda text: ("\ufeff" + text).encode("utf-16-le"),
    "utf-16be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
}
ENCODINGS = MARKED | {
    "utf-16le-unmarked": lambda text: text.encode("utf-16-le"),
    "utf-16be-unmarked": lambda text: text.encode("utf-16-be"),
}
# The variant, and the formats that it is meant for.
SAME = {
    "clean": (str, FORMATS),
    "bom": (lambda text: "\ufeff" + text, FORMATS),
    "crlf": (replacing(("\n", "\r\n")), FORMATS),
    "no-last-newline": (str.rstrip, FORMATS),
    **{name: (encode, YAML) for name, encode in MARKED.items()},
    "tab-before-value": (replacing(("([:=]) ", "\\1\t")), FORMATS),
    "tab-indent": (replacing(("^ +", "\t")), JSON + ["codex"]),
    "comments": (replacing((r"\A", "# café\n"), ("(?<=.)$", " # why: this")), YAML + ["codex"]),
    "document-marks": (lambda text: f"---\n{text}...\n---\n", YAML),
    "anchors": (through_anchors, YAML),
    "yes": (replacing(("true", "Yes"), ("false", "No")), YAML),
    "on": (replacing(("true", "ON"), ("false", "OFF")), YAML),
    "upper-keys": (replacing((r'\b(?!frob|Bash)\w\w\w+(?="?:[ \n]| =)', upper)), YAML + ["claude", "codex"]),
    "upper-words": (
        replacing((r"strict|(?<=: )(deny|sandbox)|caution|write|Bash|forbidden", upper)),
        YAML + ["claude", "codex"],
    ),
    "dashes": (replacing(("_", "-")), YAML),
    "units": (replacing((": 64", ": 64MB"), (": 300", ": 5m"), ("1048576", "1 MiB")), YAML),
    "single-value": (replacing((r"\[([^,\]]*)\]", r"\1")), YAML + ["claude"]),
}


@pytest.mark.parametrize(
    "name, variant",
    [
        (name, variant)
        for variant, (change, names) in SAME.items()
        for name in names
        if variant == "clean" or change(FORMATS[name].text) != FORMATS[name].text
    ],
)
def test_a_variant_gives_the_clean_result(box, name, variant):
    result, is_right = use(box, name, SAME[variant][0](FORMATS[name].text))
    assert result.returncode == 0 and is_right, result


# What the key's line becomes, how many lines later the fault is, its cause, and the formats.
WRONG = {
    "misspelt": (lambda line, key: line.replace(key, key + "x"), 0, "did you mean", YAML + ["claude"]),
    "twice": (lambda line, key: f"{line}\n{line}", 1, "already set", YAML),
    "twice-folded": (
        lambda line, key: f"{line}\n{line.upper().replace('_', '-')}",
        1,
        "already set",
        YAML,
    ),
    "twice-json": (lambda line, key: f"{line},\n{line}", 1, "duplicate", ["claude"]),
    "twice-json-folded": (lambda line, key: f"{line},\n{line.upper()}", 1, "already set", ["claude"]),
    "no-value": (lambda line, key: line.split(":")[0] + ":", 0, "found nothing", YAML),
    "null": (lambda line, key: line.split(":")[0] + ": null", 0, "found nothing", YAML),
    "tab": (lambda line, key: "\t" + line.lstrip(), 0, "a tab", YAML),
    "nbsp-after-colon": (lambda line, key: line.replace(": ", ":\xa0"), 0, "no-break", YAML + JSON),
    "nbsp-before-colon": (lambda line, key: line.replace(": ", "\xa0: "), 0, "no-break", YAML + JSON),
    "nbsp-indent": (lambda line, key: "\xa0" + line.lstrip(), 0, "no-break", YAML + JSON),
    "nbsp-at-end": (lambda line, key: line + "\xa0", 0, "no-break", YAML + JSON),
    "comment": (lambda line, key: line + " // why", 0, "a comment", JSON),
    "latin-1": (lambda line, key: line + " # caf\udce9 au lait", 0, "UTF-8", FORMATS),
}


@pytest.mark.parametrize(
    "name, fault", [(name, fault) for fault, row in WRONG.items() for name in row[3]]
)
def test_a_fault_is_named_with_its_line(box, name, fault):
    spoil, later, cause, _ = WRONG[fault]
    form = FORMATS[name]
    lines = form.text.split("\n")
    index = next(i for i, line in enumerate(lines) if form.key in line)
    lines[index] = spoil(lines[index], form.key)
    result, _ = use(box, name, "\n".join(lines).encode(errors="surrogateescape"))
    assert_refused(result, name, index + 1 + later, cause)


@pytest.mark.parametrize("name", YAML)
def test_a_second_document_is_refused(box, name):
    text = FORMATS[name].text
    result, _ = use(box, name, f"{text}---\n{text}")
    assert_refused(result, name, text.count("\n") + 2, "a second document")


@pytest.mark.parametrize(
    "name, encoding",
    [(name, code) for name in FORMATS for code in ENCODINGS if name not in YAML or code not in MARKED],
)
def test_other_utf16_is_refused(box, name, encoding):
    result, _ = use(box, name, ENCODINGS[encoding](FORMATS[name].text))
    assert_refused(result, name, 1, "UTF-16.*save it as UTF-8")


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_batch_in_utf16_is_refused(box, encoding):
    rows = box.write("rows", ENCODINGS[encoding]('{"command": "ls"}'))
    result = box.finish(box.start("check", "--batch", stdin=rows.open("rb")))
    assert result.returncode == 1 and "UTF-16" in result.stderr


def test_a_byte_order_mark_is_not_blamed_for_another_fault(box):
    result, _ = use(box, "config", "\ufeffautonomy: a: b\n")
    assert_refused(result, "config", 1, "mapping values")


@pytest.mark.parametrize("mark", ["", "\ufeff"], ids=["clean", "bom"])
@pytest.mark.parametrize(
    "path, text, line",
    [
        ("~/.gitconfig", '[remote "far"]\nurl = https://far.test/a\n', "git fetch far"),
        ("~/.ssh/config", "Host a\nHostName a.test\nHost box\nHostName far.test\n", "git fetch box:a"),
        ("~/.npmrc", "registry=https://far.test/\n", "npm install"),
        ("~/.config/uv/uv.toml", 'index-url = "https://far.test/simple"\n', "uv pip install a"),
        ("~/.config/gh/hosts.yml", "far.test:\n    user: me\n", "gh pr list"),
    ],
    ids=["git", "ssh", "npm", "uv", "gh"],
)
def test_other_programs_settings_are_read_past_a_mark(box, path, text, line, mark):
    box.write(path, mark + text)
    assert any(host.startswith("far.test:") for host in box.check(line)["needs"]["net"])


@pytest.mark.parametrize("name", FORMATS)
def test_a_file_with_nothing_in_it(box, name):
    result, _ = use(box, name, "\n")
    if name == "presets":
        assert "tool.yaml:3: base_preset: there is no preset" in result.stderr
    elif name in ("manifest", "claude"):
        assert_refused(result, name, "[12]", "('name' is missing|empty)")
    else:
        assert result.returncode == 0, result
        assert box.check("ls")["decision"] == "allow"


@pytest.mark.parametrize(
    "name, text, line, cause",
    [
        ("config", "paths:\n  deny: ~/a, ~/b\n", 2, "one item"),
        ("config", "paths:\n  deny:\n    /a\n    /b\n", 2, "one item"),
        ("config", "paths:\n  deny:\n    -~/a\n", 2, "a space after the -"),
        ("config", "paths:\n  deny:\n    -\xa0/a\n", 2, "no-break"),
        ("config", "paths:\n  deny:\n    - /a\xa0\n", 3, "no-break"),
        ("config", "paths:\n  deny: [“/a”]\n", 2, "curly quotes"),
        ("config", "always_sandbox: make, npm\n", 1, "a list such as"),
        ("config", "backend:\n", 1, "expected a value"),
        ("config", "backends:\n  docker:\n    image:\n", 3, "expected a value"),
        ("config", "network:\n  hosts:\n    a.test: ::1\n    A.test: ::2\n", 4, "already set"),
        ("rules", "- prefix: git, push\n  action: deny\n", 1, "as a list"),
        ("rules", "- glob: “git push*”\n  action: deny\n", 1, "curly quotes"),
        ("rules", "- glob: a\n  action: deny\n  priority:\n", 3, "found nothing"),
        ("manifest", TOOL + "scope:\n", 3, "expected a value"),
        ("manifest", TOOL + "base_preset:\n", 3, "expected a value"),
        ("manifest", TOOL + "base_preset: web_scraper\noverrides:\n  network:\n", 5, "a value"),
        ("presets", "my_preset: {}\nMY-PRESET: {}\n", 2, "already set"),
        ("catalogue", "<<: {a: data}\n<<: {b: data}\n", 2, "already set"),
    ],
)
def test_a_slip_that_would_weaken_the_policy(box, name, text, line, cause):
    assert_refused(use(box, name, text)[0], name, line, cause)


@pytest.mark.parametrize(
    "name, text, line, cause",
    [
        ("config", CONFIG.encode("utf-32"), 1, "save the file as UTF-8"),
        ("config", f"```yaml\n{CONFIG}```\n", 1, "Markdown"),
        ("config", 'notify: "a,\xa0b"\nautonomy: ask\nrules: ]\n', 3, "expected node content"),
        ("claude", '{"permissions": {"deny": ["Bash",]}}', 1, "a comma with nothing"),
        ("claude", '{"permissions": {"deny": ["Bash"],}}', 1, "a comma with nothing"),
    ],
)
def test_a_syntax_error_has_its_own_cause(box, name, text, line, cause):
    assert_refused(use(box, name, text)[0], name, line, cause)


def test_text_and_lists_may_be_empty(box):
    text = CONFIG + "never_sandbox:\nnetwork:\nrules:\n- {glob: x, action: ask, message: }\n"
    result, is_right = use(box, "config", text)
    assert result.returncode == 0 and is_right, result


def chain(count, pattern):
    rows = (f"a{i + 1}: &a{i + 1} " + pattern.replace("X", f"*a{i}") for i in range(count))
    return "a0: &a0 {}\n" + "\n".join(rows)


BEYOND = {
    "alias-bomb": (chain(20, "[X, X, X, X, X, X, X, X, X]"), "200,000 values"),
    "merge-bomb": (chain(5, "[X, X, X, X, X, X, X, X, X]") + "\nb:\n" + "- <<: *a5\n" * 50000, "200,000"),
    "directives": ("".join(f"%TAG !{i}! b\n" for i in range(60000)) + "---", "limit of 100"),
    "directives-in-utf-16": (
        "".join(f"%TAG !{i}! b\n" for i in range(30000)).encode("utf-16"),
        "limit of 100",
    ),
    "deep": ("[" * 500000, "limit of 32"),
    "deep-by-alias": (chain(40, "[X]"), "limit of 32"),
    "anchors": ("".join(f"- &a{i} x\n" for i in range(2000)), "limit of 1,000"),
}


@pytest.mark.parametrize("kind", BEYOND)
def test_a_passed_limit_is_named(box, kind):
    text, cause = BEYOND[kind]
    assert_refused(use(box, "workspace", text)[0], "workspace", r"\d+", cause)


@pytest.mark.parametrize("name", JSON)
def test_deep_json_is_refused(box, name):
    assert_refused(use(box, name, '{"a":' * 100000)[0], name, 1, "(depth|deeply)")


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("kind", ["fifo", "directory", "huge"])
def test_something_else_in_the_files_place(box, name, kind):
    path = box.write(place(box, FORMATS[name]))
    if kind == "huge":
        os.truncate(path, 9 << 20)
    else:
        path.unlink()
        (os.mkfifo if kind == "fifo" else os.mkdir)(path, 0o700)
    result, _ = FORMATS[name].use(box, path)
    assert result.returncode in (1, 2), result
    assert path.name in result.stderr
    assert ("the limit is" if kind == "huge" else "not a regular file") in result.stderr


@pytest.mark.parametrize("name", ["config", "rules", "catalogue", ".bailiff"])
@pytest.mark.parametrize("kind", ["yml", "dangling"])
def test_a_file_that_would_not_apply_is_an_error(box, name, kind):
    assert box.bailiff("run", "--", "true").returncode == 0
    path = box.path(f"{name}.yaml") if name == ".bailiff" else box.state / f"{name}.yaml"
    if kind == "yml":
        box.write(path.with_suffix(".yml"))
    else:
        path.symlink_to("gone")
    result = box.bailiff("run", "--", "true")
    assert result.returncode == 125
    assert (f"{name}.yml is not read" if kind == "yml" else path.name) in result.stderr


def test_a_catalogue_that_others_can_write_is_refused(box):
    assert box.bailiff("run", "--", "true").returncode == 0
    path = box.write(box.state / "catalogue.yaml", "", mode=0o600)
    assert box.bailiff("run", "--", "true").returncode == 0
    path.chmod(0o666)
    result = box.bailiff("run", "--", "true")
    assert result.returncode == 125 and "catalogue.yaml" in result.stderr

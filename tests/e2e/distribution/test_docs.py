"""The manual is true: its examples run, and its commands, flags, fields and links exist."""

import itertools
import json
import re
import shlex

import manual
import pytest
from box import Box, eventually
from help_text import bailiff_arguments, command_names, options_of
from installed import SOURCES
from providers import bubblewrap
from servers import free_port, http_server, pins

# Commands that a test cannot run, and why. Their words are still checked.
NOT_RUN = {
    r"\./dev |sudo ": "it builds, installs or changes the machine",
    r"bailiff$": "the console needs a terminal, and has its own tests",
    r"export E2B_API_KEY|bailiff .*--backend e2b": "it needs an account with E2B",
    r"cd /mnt/c|bailiff .* (wsl|windows)\b": "it needs Windows",
}
HOST = "api.example.test"  # the only one that an example may reach; it is pinned to loopback
SHOWN_HOME = "/home/me"
SHOWN_PORT = "8000"
REFERENCE = "docs/commands.md"


def reason_not_to_run(command):
    return next((why for pattern, why in NOT_RUN.items() if re.match(pattern, command)), None)


def runnable(example):
    return [step for step in example.steps() if not reason_not_to_run(step[0])]


SHELL_EXAMPLES = manual.examples("sh", "console")


@pytest.fixture(scope="module")
def options(binary):
    """The flags of each command, as its help lists them."""
    with Box(binary) as box:
        return {name: set(options_of(box, name)) for name in command_names(box)}


# Shell examples


def file_name_of(example):
    """A YAML example is the config, unless its first line is a comment that names another file."""
    named = re.match(r"# (\S+\.yaml)\n", example.text)
    return named[1] if named else "config.yaml"


@pytest.fixture
def shop(binary):
    """The project that the examples are set in, and the port that stands for HOST's 443."""
    with Box(binary, workspace_name="shop") as box, http_server() as server:
        box.shell("git init -q")
        box.configure(pins(HOST))
        box.write("README.md", "A very small shop\n")
        box.write("notes.txt", "draft\n")
        box.write("words.txt", "pear\napple\n")
        box.write("Makefile", "test:\n\t@echo passed\n")
        box.write("web/Makefile", "dist:\n\techo built > ../../out/site\n")
        box.mkdir("~/out")
        box.write("report.py", f"open({str(box.write('~/price list.csv'))!r})\n")
        box.write(
            "fetch.py",
            f"from urllib.request import urlopen\nurlopen('http://{HOST}:{server.port}').read()\n",
        )
        yield box, server.port


def run_as_owner_approves(box, command):
    """Runs a line to its end. Every request is approved, unless it would leave the test."""
    with open(box.root / "printed", "w+") as printed:
        child = box.spawn(["bash", "-o", "pipefail", "-c", command], stdout=printed, stderr=printed)

        def ended():
            if child.poll() is not None:
                return True
            for request in box.json("pending"):
                for line in request["diff"]:
                    assert line["kind"] != "socket", request
                    assert line["kind"] != "net" or line["value"].startswith(HOST), request
                assert box.bailiff("approve", request["id"]).returncode == 0
            return False

        eventually(ended, command)
        printed.seek(0)
        return child.returncode, printed.read()


def without_ids(text):
    return re.sub(r"\b(request|approve|ps|stop) \d+", r"\1 ID", text)


@pytest.mark.parametrize("example", [e for e in SHELL_EXAMPLES if runnable(e)], ids=str)
def test_a_shell_example_runs_as_written(shop, example):
    if "--backend bubblewrap" in example.text and (reason := bubblewrap.PROVIDER.missing()):
        pytest.skip(reason)
    box, host_port = shop
    for file in manual.examples("yaml", pages=[example.page]):
        if file_name_of(file) in example.text:
            box.write(file_name_of(file), file.text)
    port = str(free_port())
    try:
        for command, shown in runnable(example):
            status, printed = run_as_owner_approves(box, command.replace(SHOWN_PORT, port))
            shows_a_refusal = any("the sandbox refused" in line for line in shown)
            assert status == (1 if shows_a_refusal else 0), (command, printed)
            printed = printed.replace(str(box.home), SHOWN_HOME).replace(f":{host_port}", ":443")
            for line in shown:
                assert without_ids(line) in without_ids(printed).splitlines(), (command, printed)
            if "--background" in command:
                eventually(lambda: box.json("ps")[0]["ports"], "the server to listen")
    finally:
        box.bailiff("session", "end")


def test_the_commands_that_are_not_run_still_parse(box, options):
    commands = [step[0] for example in SHELL_EXAMPLES for step in example.steps()]
    for pattern in NOT_RUN:
        assert any(re.match(pattern, command) for command in commands), pattern
    for command in filter(reason_not_to_run, commands):
        assert box.execute(["bash", "-n", "-c", command]).returncode == 0, command
        if command.startswith("bailiff "):
            words = bailiff_arguments(command)
            name = command_of(words, options).split()
            # --help lets all the rest be parsed, and nothing be done.
            assert box.bailiff(*name, "--help", *words[len(name) :]).returncode == 0, command


def test_every_dev_command_exists():
    known = set(re.findall(r"^dev_(\w+)\(\)", (SOURCES / "dev").read_text(), re.MULTILINE))
    named = {name for page in manual.PAGES for name in re.findall(r"\./dev (\w+)", manual.source(page))}
    assert named == known


def test_no_command_hides_in_a_block_that_is_not_run():
    others = [example for example in manual.examples() if example not in SHELL_EXAMPLES]
    assert [str(e) for e in others if re.search(r"(?m)^(\$ |bailiff |\./dev )", e.text)] == []


# Files


def load(box, name, text):
    """What the program says to the file in its place."""
    if name == "config.yaml":
        box.configure(text)
        return box.bailiff("rules", "list")
    if name == "catalogue.yaml":
        box.write(box.state / name, text)
        return box.bailiff("doctor")  # which also checks the entries' own examples
    if name == "presets.yaml":
        box.write(box.state / name, text)
        preset = re.search(r"^(\w+):", text, re.MULTILINE)[1]
        name, text = "user.yaml", f"{{name: user, command: [date], base_preset: {preset}}}"
    return box.bailiff("tool", "add", box.write(name, text))


@pytest.mark.parametrize("example", manual.examples("yaml"), ids=str)
def test_a_yaml_example_loads(box, example):
    name = file_name_of(example)
    result = load(box, name, example.text)
    assert (result.returncode, result.stderr) == (0, ""), result
    assert load(box, name, "mistake: {mistake: 1}\n" + example.text).returncode != 0


def test_the_mcp_example_starts_a_server(box):
    (example,) = manual.examples("json", pages=["docs/mcp.md"])
    server = json.loads(example.text)["mcpServers"]["bailiff"]
    ping = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"})
    answer = box.execute([server["command"], *server["args"]], input=ping + "\n")
    assert json.loads(answer.stdout) == {"jsonrpc": "2.0", "id": 1, "result": {}}


# Commands and flags


def command_of(words, options):
    """The longest name of a command, or of a group of them, that the words start with."""
    names = {*options, *(name.split()[0] for name in options)}
    return next((name for n in (2, 1) if (name := " ".join(words[:n])) in names), None)


def flags_in(words):
    own = itertools.takewhile(lambda word: word != "--", words)
    return {flag for word in own for flag in re.findall(r"(?:^|[\[|])(--?[a-z][a-z-]*)", word)}


def faults_of(span, options):
    """What is wrong with `bailiff ...` in running text, where a|b stands for each."""
    words = shlex.split(span)[1:]
    if not words or words[0] in ("COMMAND", "--help", "--version"):
        return []
    faults = []
    for head in itertools.product(*(word.split("|") for word in words[:2])):
        name = command_of(head, options)
        is_group = name not in options or any(other.startswith(f"{name} ") for other in options)
        following = head[len(name.split()) :] if name else ()
        if not name or (is_group and following and following[0][0].islower()):
            faults.append(f"{span}: no command {' '.join(head)}")
        elif unknown := flags_in(words) - options.get(name, set()) - {"--help"}:
            faults.append(f"{span}: no flag {' '.join(sorted(unknown))}")
    return faults


def test_inline_code_names_real_commands_and_flags(options):
    for wrong in ("bailiff walk", "bailiff audit shew 4", "bailiff file read|eat", "bailiff ps [--all]"):
        assert faults_of(wrong, options)
    faults = [
        f"{page}: {fault}"
        for page in manual.PAGES
        for span in manual.code_spans(manual.prose(page))
        if span.startswith("bailiff ")
        for fault in faults_of(span, options)
    ]
    assert faults == []


def test_the_reference_has_exactly_the_programs_commands_and_flags(options):
    sections = manual.sections(REFERENCE)
    documented = {}
    for command, _, cell in manual.rows(manual.prose(REFERENCE), "`bailiff`"):
        groups = [sections[link[1:]] for link in manual.links(cell)]
        cells = [cell, *(row[0] for group in groups for row in manual.rows(group, "Option"))]
        name = re.match(r"`([a-z]+( [a-z]+)?)", command)[1]
        documented[name] = {span.split()[0] for span in manual.code_spans(" ".join(cells))}
    assert documented == options


def keys_in(value):
    if isinstance(value, dict):
        return set(value).union(*map(keys_in, value.values()))
    return set().union(*map(keys_in, value)) if isinstance(value, list) else set()


def json_of_every_command(box):
    box.configure("rules: [{prefix: [date], action: allow}]")
    box.bailiff("tool", "add", box.write("now.yaml", "{name: now, command: [date]}"))
    waiting = box.start("run", "--json", "-c", "touch made")
    printed = {"pending": box.pending()}
    box.bailiff("approve", "1", "--scope", "session")
    printed["run"] = [json.loads(box.finish(waiting).stdout)]
    printed["tool run"] = [json.loads(box.bailiff("tool", "run", "--json", "now").stdout)]
    for name, *operands in (
        ("check", "-c", "ls"),
        ("preview", "-c", "touch other"),
        ("ps", "1"),
        ("audit show", "1"),
        *((name,) for name in ("audit", "grants", "doctor", "gc")),
        *((f"{group} list",) for group in ("file", "tool", "rules", "backend")),
    ):
        printed[name] = box.json(*name.split(), *operands)
    snippet = box.bailiff("code", "--json", "--runtime", "sh", "-", input="ls")
    printed["code"] = [json.loads(snippet.stdout)]
    return printed


def test_the_reference_has_every_json_field(box, options):
    printed = json_of_every_command(box)
    assert set(printed) == {name for name, flags in options.items() if "--json" in flags}
    sections = manual.sections(REFERENCE)
    record = " ".join(row[0] for row in manual.rows(sections["a-record"], "Fields"))
    fields = {
        name: cell.replace("[record](#a-record)", record)
        for names, cell in manual.rows(sections["json"], "Command")
        for name in manual.code_spans(names)
    }
    assert set(fields) == set(printed)
    for name, objects in printed.items():
        keys = keys_in(objects)
        cell = fields[name] + (fields["backend list"] if name == "doctor" else "")
        assert keys - {"read", "write", "net"} <= set(manual.code_spans(cell)), name
        # Nested fields are there only with something to describe, and remarks are not fields.
        outermost = re.sub(r"\{.*?\}|\(.*?\)", "", fields[name])
        assert set(manual.code_spans(outermost)) <= keys, name


# Links


def resolve(page, link):
    path, _, anchor = link.partition("#")
    return ((SOURCES / page).parent / path).resolve() if path else SOURCES / page, anchor


def test_every_link_anchor_and_picture_resolves():
    broken = []
    for page in manual.PAGES:
        for link in manual.links(manual.prose(page)):
            target, anchor = resolve(page, link)
            if not target.exists() or (anchor and anchor not in manual.sections(target)):
                broken.append(f"{page}: {link}")
    assert broken == []


def test_every_page_and_picture_is_linked_from_another_page():
    linked = {
        resolve(page, link)[0]
        for page in manual.PAGES
        for link in manual.links(manual.prose(page))
        if not link.startswith("#")
    }
    files = [*SOURCES.glob("docs/**/*.md"), *SOURCES.glob("screenshots/*.png")]
    assert [file.name for file in files if file.resolve() not in linked] == []

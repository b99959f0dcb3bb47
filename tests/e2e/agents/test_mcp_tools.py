"""What the tools of `bailiff mcp` do, and refuse."""

import re

import declared
from mcp_client import Client, text

BUILT_IN = {"run", "check", "ps", "stop", "run_code", "read_file", "write_file", "list_directory"}


def refusal(result):
    assert result["isError"], result
    return text(result)


def output(result):
    assert not result["isError"], result
    return result["structuredContent"]["stdout"]


def test_run_gives_both_streams_and_the_status(each_box):
    each_box.mkdir("sub")
    client = Client(each_box)
    result = client.call("run", command="pwd; echo bad >&2; exit 3", cwd="sub", reason=None)
    assert refusal(result) == f"{each_box.workspace}/sub\n[stderr]\nbad\n[bailiff: exit code 3]"
    fields = result["structuredContent"]
    assert (fields["exit_code"], fields["outcome"], fields["stderr"]) == (3, "success", "bad\n")
    assert "timed out" in refusal(client.call("run", command="sleep 60", timeout=0.1))
    assert client.close() == []


def test_a_command_has_none_of_the_servers_streams(box):
    box.configure("backend: local\nautonomy: contained\n")
    client = Client(box)
    call = client.start("run", command="cat; readlink /proc/self/fd/0; ls /proc/self/fd")
    box.bailiff("approve", box.pending()[0]["id"], "--confirm")
    assert client.ask("ping")["result"] == {}
    assert output(client.result(call)).split() == ["/dev/null", "0", "1", "2", "3"]


def test_the_owner_sees_the_reason_and_the_access_and_the_model_sees_the_answer(each_box):
    box = each_box
    box.write(box.outside / "data", "outside\n")
    box.write("show", f"#!/bin/sh\ncat {box.outside}/data && echo $COLOUR\n", mode=0o755)
    client = Client(box, env={"COLOUR": "teal"})
    call = client.start("run", command="./show")
    box.bailiff("approve", box.pending()[0]["id"])
    assert client.result(call)["structuredContent"]["stdout"] == ""

    access = {"read": [str(box.outside)], "env": ["COLOUR"]}
    call = client.start("run", command="./show", reason="To look", **access)
    [question] = box.pending()
    assert "To look" in question.values()
    assert {("read", str(box.outside)), ("env", "COLOUR")} <= {
        (line["kind"], line["value"]) for line in question["diff"]
    }
    box.bailiff("approve", question["id"])
    assert output(client.result(call)) == "outside\nteal\n"

    call = client.start("run", command="touch no", net=["example.test"], write=[str(box.outside)])
    [question] = box.pending()
    assert {"net", "write"} <= {line["kind"] for line in question["diff"]}
    box.bailiff("deny", question["id"], "--message", "Use make")
    assert "denied by the owner: Use make" in refusal(client.result(call))


def test_refusals_say_why_and_what_to_do(box):
    box.configure("rules: [{prefix: [date], action: deny, message: Use the calendar}]\n")
    client = Client(box, "--wait", "0")
    assert re.search("policy.*calendar.*tell the user", refusal(client.call("run", command="date")))
    assert re.search("not refused.*console", refusal(client.call("run", command="touch a")))
    assert "denied by policy" in refusal(client.call("run", command="bailiff approve 1"))


def test_bad_arguments_run_nothing(box):
    client = Client(box)
    for arguments, said in [
        ({"command": None}, "'command' is missing"),
        ({"command": "echo a\0b"}, "NUL"),
        ({"command": ["ls"]}, "must be a string"),
        ({"timeout": 0}, "'timeout' must be"),
        ({"timeout": 1e300}, "'timeout' must be"),
        ({"read": "/usr"}, "'read' must be an array"),
        ({"read": [1]}, "'read' must be an array"),
        ({"net": ["a b"]}, "expected HOST"),
        ({"cwd": "missing"}, "not a directory"),
        ({"env": ["BAILIFF_HOME"]}, "Bailiff's own"),
        *[
            ({name: "x"}, f"unknown argument '{name}'")
            for name in ("workspace", "session", "backend", "mode", "wait")
        ],
    ]:
        assert said in refusal(client.call("run", **{"command": "true", **arguments}))
    assert box.json("audit") == []


def test_cwd_does_not_move_the_workspace(box):
    box.configure("autonomy: contained\n")
    box.shell(f"git init -q {box.outside}")
    client = Client(box, "--wait", "0", "--workspace", box.workspace, cwd="/")
    assert client.call("run", command="touch made", cwd=str(box.outside))["isError"]
    assert not (box.outside / "made").exists()
    output(client.call("run", command="touch made"))
    assert box.path("made").exists()


def test_each_server_is_one_session(box):
    box.configure("autonomy: contained\n")
    first, second = (Client(box, env={"BAILIFF_SESSION": None}) for _ in range(2))
    output(first.call("run", command="echo kept > /tmp/mcp-session-note"))
    assert output(first.call("run", command="cat /tmp/mcp-session-note")) == "kept\n"
    assert "No such file" in refusal(second.call("run", command="cat /tmp/mcp-session-note"))
    sessions = [row["session"] for row in box.json("audit")]
    assert sessions[0] == sessions[1] != sessions[2]


def test_output_is_capped_between_characters_and_made_valid(box):
    whole = "a" + "€" * 400000 + "yz"
    box.write("long", whole)
    box.write("fits", "€" * 10000)
    box.write("binary", b"a\0b\xff\xe2\x82")
    client = Client(box)
    result = client.call("run", command="cat long")
    head, cut, total, tail = re.fullmatch(
        r"(a€+)\n\[bailiff: (\d+) of (\d+) bytes are left out here\]\n(€+yz)", output(result)
    ).groups()
    kept = len((head + tail).encode())
    assert kept < 33000 and kept + int(cut) == int(total) == len(whole.encode())
    assert result["structuredContent"]["truncated"]
    assert output(client.call("run", command="cat fits")) == "€" * 10000
    result = client.call("run", command="cat binary")
    assert output(result) == "a\ufffdb\ufffd\ufffd\ufffd" and "U+FFFD" in text(result)


def test_check_runs_and_records_nothing(box):
    client = Client(box)
    for command, decision in [("ls", "allow"), ("touch a", "ask"), ("sudo true", "deny")]:
        assert client.call("check", command=command)["structuredContent"]["decision"] == decision
    fields = client.call("check", command="ls", net=["example.test"])["structuredContent"]
    assert fields["decision"] == box.check("ls", "--net", "example.test")["decision"] != "allow"
    assert fields["adds"]["net"] == ["example.test"]
    assert box.json("audit") == []


def test_run_code(box):
    box.configure("autonomy: contained\nruntimes: [python3]\n")
    client = Client(box)
    code = "import sys; print(sys.argv[1:])"
    result = client.call("run_code", runtime="python3", code=code, args=["a b"])
    assert output(result) == "['a b']\n"
    assert "not among the runtimes" in refusal(client.call("run_code", runtime="sh", code=""))
    assert "unknown runtime" in refusal(client.call("run_code", runtime="cobol", code=""))


def test_file_operations(each_box):
    box = each_box
    box.configure("autonomy: contained\n")
    box.write(".env", "KEY=hidden")
    client = Client(box)
    for content in ("", "a\0b", "é€" * 30000):
        assert not client.call("write_file", path="d/f", content=content)["isError"]
        assert box.path("d/f").read_bytes() == content.encode()
    pages = [client.call("read_file", path="d/f")]
    while more := re.search(r"offset (\d+) continues", text(pages[-1])):
        pages.append(client.call("read_file", path="d/f", offset=int(more[1])))
    assert len(pages) == 3 and "".join(page["content"][0]["text"] for page in pages) == content
    assert "past the end" in refusal(client.call("read_file", path="d/f", offset=10**9))
    assert "d/" in text(client.call("list_directory")).splitlines()
    assert "No such file" in refusal(client.call("read_file", path="missing"))
    assert "hidden" not in refusal(client.call("read_file", path=".env"))
    assert "outside" in refusal(client.call("write_file", path=f"{box.outside}/f", content="x"))
    assert "protected" in refusal(client.call("write_file", path=".bailiff.yaml", content="x"))


def test_a_broken_config_is_reported_by_calls_until_it_is_repaired(box):
    box.configure("autonomy: [\n")
    client = Client(box)
    assert set(client.tools()) == BUILT_IN
    assert "config.yaml" in refusal(client.call("run", command="echo hi"))
    box.configure("")
    assert output(client.call("run", command="echo hi")) == "hi\n"


def test_approved_tools_are_listed_called_and_withdrawn(each_box):
    box = each_box
    box.configure("trial_runs: 0\n")
    box.write("a", "one\n")
    box.write("b", "two\n")
    manifest = declared.write_manifest(
        box,
        ["head", "-qn", "{{lines}}", "{{inputs}}"],
        name="run",
        description="First lines",
        parameter_bindings={"inputs": {**declared.READS, "mapping": "each_element"}},
        parameters=["lines"],
    )
    box.bailiff("tool", "add", manifest)
    client = Client(box)
    assert set(client.tools()) == BUILT_IN
    assert "until the owner approves" in refusal(client.call("tool_run", lines="1", inputs=["a"]))

    box.bailiff("tool", "approve", "run")
    client.notice("tools/list_changed")
    tools = client.tools()
    assert set(tools) == BUILT_IN | {"tool_run"}
    schema = tools["tool_run"]["inputSchema"]
    assert tools["tool_run"]["description"] == "First lines"
    assert sorted(schema["required"]) == ["inputs", "lines"]
    types = {name: value["type"] for name, value in schema["properties"].items()}
    assert types == {"inputs": "array", "lines": "string"}
    assert output(client.call("tool_run", lines=1, inputs=["a", "b"])) == "one\ntwo\n"
    assert "must have" in refusal(client.call("tool_run", lines={}, inputs=["a"]))

    result = client.call("tool_run", lines="1", inputs=[str(box.write(box.outside / "c"))])
    assert "path_out_of_scope" in refusal(result)
    client.notice("tools/list_changed")
    assert set(client.tools()) == BUILT_IN
    assert client.close() == []

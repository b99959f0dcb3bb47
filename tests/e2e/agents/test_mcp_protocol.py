"""`bailiff mcp` on the wire: revisions, bad messages, concurrency, progress and cancellation."""

import json
import os
import signal
from pathlib import Path

import declared
import pytest
from box import eventually
from mcp_client import STATELESS, VERSION_KEY, Client, message, text
from processes import states_of, unique_sleep


def run(id, command, **more):
    return message("tools/call", id, name="run", arguments={"command": command}, **more)


def outcomes(box):
    return [row["outcome"] for row in box.json("audit")]


@pytest.mark.parametrize("version", ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "1"])
def test_the_handshake_echoes_a_known_version(box, version):
    client = Client(box, version=version)
    assert client.hello["protocolVersion"] == ("2025-11-25" if version == "1" else version)
    assert client.hello["serverInfo"]["name"] == "bailiff"
    assert client.ask("ping")["result"] == {}
    assert client.close() == []


def test_the_stateless_revision_needs_no_handshake(box):
    client = Client(box, version=None)
    found = client.ask("server/discover", _meta=STATELESS)["result"]
    listed = client.ask("tools/list", _meta=STATELESS)["result"]
    assert "2026-07-28" in found["supportedVersions"] and "tools" in found["capabilities"]
    for result in (found, listed):
        assert (result["resultType"], result["ttlMs"]) == ("complete", 0)
        assert result["cacheScope"] == "private"
    client.send(run(1, "echo hi", _meta=STATELESS))
    assert client.result(1)["resultType"] == "complete"
    error = client.ask("tools/list", _meta={VERSION_KEY: "2099-01-01"})["error"]
    assert error["code"] == -32022
    assert error["data"] == {"supported": found["supportedVersions"], "requested": "2099-01-01"}


def test_ids_come_back_as_they_were_sent(box):
    client = Client(box)
    ids = [0, "0", "", "é\n\0", -1, 2**53 + 1]
    for index, id in enumerate(ids):
        client.send(run(id, f"echo {index}"))
    for index, id in enumerate(ids):
        assert client.result(id)["structuredContent"]["stdout"] == f"{index}\n"


def test_bad_messages_get_errors_and_the_server_carries_on(box):
    client = Client(box)
    for line, id, code in [
        (b"{", None, -32700),
        (b'"\xff"', None, -32700),
        (b"\0", None, -32700),
        (b"[" * 100000, None, -32700),
        (b'{"id":1,"id":2}', None, -32700),
        (b" " * (33 << 20) + json.dumps(message("ping", 1)).encode(), None, -32700),
        (b"7", None, -32600),
        (b'{"id":1,"method":"ping"}', 1, -32600),
        (b'{"jsonrpc":"2.0","id":{},"method":"ping"}', None, -32600),
        (b'{"jsonrpc":"2.0","id":1,"method":"ping","params":3}', 1, -32600),
        (message("nothing", 2), 2, -32601),
        (message("tools/call", 3), 3, -32602),
        (message("tools/call", 4, name="run", arguments=[]), 4, -32602),
        (message("tools/call", 5, name="nothing"), 5, -32602),
        (message("tools/call", 6, name="tool_nothing"), 6, -32602),
        ([message("ping", 7)], None, -32600),
    ]:
        client.write((line if isinstance(line, bytes) else json.dumps(line).encode()) + b"\n")
        answer = client.read()
        assert (answer["id"], answer["error"]["code"]) == (id, code)
    client.write(b'\r\n\n{"jsonrpc":"2.0","id":9,"result":{}}\r\n')
    client.send(run(None, "echo unwanted"))
    client.send(message("notifications/cancelled", requestId=99))
    client.write(b'{"jsonrpc":"2.0","id":8,"method":"ping"}')
    assert client.close() == [{"jsonrpc": "2.0", "id": 8, "result": {}}]
    assert outcomes(box) == []


def test_a_batch_is_answered_together_less_what_was_cancelled(box):
    client = Client(box, version="2025-03-26")
    cancel = message("notifications/cancelled", requestId=3)
    client.send([run(1, "echo a"), message("ping", 2), run(3, unique_sleep()), 5, cancel])
    answers = {answer["id"]: answer for answer in client.read()}
    assert set(answers) == {1, 2, None}
    assert answers[1]["result"]["structuredContent"]["stdout"] == "a\n"
    client.send([])
    assert client.read()["error"]["code"] == -32600
    client.send([cancel])
    assert client.close() == []


def test_calls_overlap_up_to_a_bound(box):
    client = Client(box)
    waiting = [client.start("run", command=f"touch {n}") for n in range(31)]
    box.pending(31)
    assert "quick" in text(client.call("run", command="echo quick"))
    client.send(run(waiting[0], "echo twice"))
    assert client.response(waiting[0])["error"]["code"] == -32600
    client.start("run", command="touch last")
    box.pending(32)
    refused = client.call("run", command="echo over")
    assert refused["isError"] and "32 calls are under way" in text(refused)
    assert client.close() == []


def test_progress_rises_while_waiting_and_running(box):
    client = Client(box)
    client.send(run(1, f"touch a; echo started; {unique_sleep()}", _meta={"progressToken": 0}))
    [question] = box.pending()
    notices = [client.notice("progress")]
    while f"bailiff approve {question['id']}" not in notices[-1]["message"]:
        notices.append(client.notice("progress"))
    box.bailiff("approve", question["id"])
    while "running" not in notices[-1]["message"]:
        notices.append(client.notice("progress"))
    assert [notice["progress"] for notice in notices] == list(range(1, len(notices) + 1))
    assert {notice["progressToken"] for notice in notices} == {0}
    client.send(run(2, unique_sleep(), _meta={"progressToken": "silent"}))
    client.expect(lambda seen: seen["params"]["progressToken"] == "silent")


@pytest.mark.parametrize("ending", ["cancel", "eof", "deaf", "kill", "term"])
def test_an_abandoned_call_is_killed_or_withdrawn(each_box, ending):
    box = each_box
    ignore_term = lambda: signal.signal(signal.SIGTERM, signal.SIG_IGN)
    client = Client(box, preexec_fn=ignore_term if ending == "kill" else None)
    client.tools()
    sleep = unique_sleep()
    client.send(run(0, sleep))
    client.send(run("asks", "touch made"))
    [question] = box.pending()
    eventually(lambda: states_of(sleep), "the command")
    if ending == "cancel":
        client.send(message("notifications/cancelled", requestId=0))
        client.send(message("notifications/cancelled", requestId="asks"))
    elif ending == "eof":
        assert client.close() == []
    elif ending == "deaf":
        client.server.stdout.close()
        client.begin("ping")
    else:
        client.server.send_signal(signal.SIGKILL if ending == "kill" else signal.SIGTERM)
    eventually(lambda: outcomes(box) == ["interrupted"] * 2, "both records to end")
    eventually(lambda: not states_of(sleep), "the command's end")
    assert box.bailiff("approve", question["id"]).returncode == 1
    assert not box.path("made").exists()
    if ending == "cancel":
        assert client.ask("ping")["result"] == {}
        assert client.close() == []
    eventually(lambda: not states_of(f"{box.binary} mcp"), "the server's processes to end")


def test_a_call_whose_process_dies_is_answered(box):
    client = Client(box)
    client.send(run(1, "touch a"))
    box.pending()
    pid = client.server.pid
    [worker] = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    os.kill(int(worker), signal.SIGKILL)
    assert client.response(1)["error"]["code"] == -32603
    assert "again" in text(client.call("run", command="echo again"))


def test_a_client_that_is_not_reading_can_still_cancel(box):
    client = Client(box)
    sleep = unique_sleep()
    client.send(run(1, sleep))
    eventually(lambda: states_of(sleep), "the command")
    for _ in range(100):
        client.begin("tools/list")
    client.send(message("notifications/cancelled", requestId=1))
    eventually(lambda: not states_of(sleep), "the command's end")
    assert len(client.close()) == 100


def test_a_subscription_hears_of_tools_until_it_is_cancelled(box):
    client = Client(box, version=None)
    wanted = {"toolsListChanged": True, "promptsListChanged": True}
    for id in ("dropped", "kept"):
        client.send(message("subscriptions/listen", id, notifications=wanted, _meta=STATELESS))
        honoured = client.notice("subscriptions/acknowledged")["notifications"]
        assert honoured == {"toolsListChanged": True}
    client.send(message("notifications/cancelled", requestId="dropped"))
    client.ask("server/discover", _meta=STATELESS)
    declared.verified(box, ["true"])
    changed = client.notice("tools/list_changed")
    assert changed["_meta"] == {"io.modelcontextprotocol/subscriptionId": "kept"}
    assert client.close() == []

"""The console's Tools view, driven through tmux."""

import re

from tmux import Tmux

MANIFEST = """\
name: count
description: Count lines
command: [wc, -l, "{{input}}"]
base_preset: file_processor
scope: ["${WORKSPACE}/data"]
parameter_bindings:
  input: {capability: filesystem.read_only, validation: is_file, mapping: single}
"""


def add_tool(box, more=""):
    box.write("data/a.txt", "one\ntwo\n")
    result = box.bailiff("tool", "add", box.write("count.yaml", MANIFEST + more))
    assert result.returncode == 0, result


def stage(box):
    [tool] = box.json("tool", "list")
    return tool["stage"]


def test_a_tool_earns_trust_and_loses_it(each_box):
    box = each_box
    with Tmux(box, env={"NO_COLOR": "1"}) as console:
        console.wait_for("2 Tools")
        add_tool(box)
        console.wait_for("Tools (1 draft)")
        console.press("2")
        console.ready("DRAFT", "Count lines", "file_processor")
        console.press("a")
        console.wait_for("Approve count for trial?")
        console.press("y")
        console.wait_for("TRIAL", "0 of 3")
        for run in (1, 2, 3):
            console.press("1")
            child = box.start("tool", "run", "count", "-p", "input=data/a.txt")
            console.ready("TRIAL  count", f"{run - 1} of 3", "only be allowed once")
            console.press("o")
            assert box.finish(child).stdout.split()[0] == "2"
            console.press("2")
            console.wait_for(f"{run} of 3" if run < 3 else "VERIFIED", "Runs")
        console.wait_until(lambda shown: len(re.findall(r"✓ 0 +#\d", shown)) == 3, "three runs")

        refused = box.bailiff("tool", "run", "count", "-p", f"input={box.write('b.txt')}")
        assert refused.returncode == 126
        shown = console.wait_for("Demoted", "Tools (1 draft)")
        assert re.search(r"requested +~/project/b.txt", shown), shown
        assert re.search(r"approved +~/project/data", shown), shown

        add_tool(box, 'overrides: {write: ["~/out"]}\n')
        assert re.search(r"Widens +\+ write +~/out", console.ready("Widens"))
        console.press("a")
        console.wait_for("Type yes")
        console.enter("yes")
        console.ready("0 of 3")
        console.press("r", "y")
        console.wait_for("count is revoked")
    assert stage(box) == "draft"


def test_a_paste_does_not_approve_and_a_small_window_hides_nothing(box):
    add_tool(box)
    with Tmux(box, size=(60, 16)) as console:
        console.wait_for("(1)")
        console.press("2")
        console.ready("DRAFT", "more lines")
        console.paste("ay", bracketed=True)
        console.wait_for("Pasted text never answers")
        assert stage(box) == "draft"

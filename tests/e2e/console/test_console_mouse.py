"""The mouse, the help and the header, in the real console."""

import time
from pathlib import Path

import pytest
from tmux import Tmux

CLICK, WHEEL_UP, WHEEL_DOWN = 0, 64, 65


def send(console, data):
    console.tmux("send-keys", "-H", *(f"{byte:02x}" for byte in data))


def report(console, button, text, decimal=True):
    """What a terminal sends for the mouse over the first place where `text` shows."""
    lines = console.wait_for(text).splitlines()
    row = next(number for number, line in enumerate(lines) if text in line)
    x, y = lines[row].index(text) + 1, row + 1
    if decimal:
        release = f"\x1b[<0;{x};{y}m" if button == CLICK else ""
        return f"\x1b[<{button};{x};{y}M{release}".encode()
    return b"\x1b[M" + bytes([32 + button, 32 + x, 32 + y])


def use(console, button, text, decimal=True):
    send(console, report(console, button, text, decimal))


def queue_up(box, *names):
    for count, name in enumerate(names, 1):
        box.start("run", "-c", f"touch {name}")
        box.pending(count)


@pytest.mark.parametrize(("prefix", "decimal"), [("", True), ("TERM=xterm", False)])
def test_clicks_and_the_wheel_select(box, prefix, decimal):
    assert box.bailiff("run", "-c", "echo earlier").returncode == 0
    queue_up(box, "one", "two", "three")
    with Tmux(box, f"{prefix} bailiff") as console:
        for button, place, selected in [
            (CLICK, "touch three", "touch three"),
            (WHEEL_UP, "touch one", "touch two"),
            (CLICK, "echo earlier", "echo earlier"),
            (CLICK, "touch one", "touch one"),
        ]:
            use(console, button, place, decimal)
            console.wait_for(f"$ {selected}")
        use(console, CLICK, "Tools", decimal)
        console.wait_for("No tools yet")


def test_rows_can_be_clicked_in_grants_and_history(box):
    for line in "touch a", "mkdir b", "cp a c":
        assert box.run(line, scope="permanent").returncode == 0
    with Tmux(box) as console:
        use(console, CLICK, "Grants")
        use(console, CLICK, "mkdir *")
        console.wait_for("Covers     mkdir *")
        use(console, CLICK, "History")
        console.wait_for("All requests")
        use(console, CLICK, "touch a")
        console.wait_for("$ touch a")
        use(console, WHEEL_UP, "cp a c")
        console.wait_for("$ mkdir b")


def test_a_click_reaches_a_row_past_those_that_are_hidden(box):
    assert box.bailiff("run", "-c", "echo earlier").returncode == 0
    queue_up(box, *"abcde")
    with Tmux(box, size=(80, 40)) as console:
        assert "touch e" not in console.wait_for("touch c")
        use(console, CLICK, "echo earlier")
        console.wait_for("$ echo earlier")
        use(console, CLICK, "touch b")
        console.wait_for("$ touch b")


def test_the_mouse_never_answers_and_disarms_the_keys(box):
    queue_up(box, "one", "two")
    with Tmux(box) as console:
        console.ready("$ touch one")
        use(console, CLICK, "o once")
        use(console, CLICK, "touch two")
        console.wait_for("$ touch two", "keys are off")
        console.ready("$ touch two")
        # A column whose byte is the letter o.
        send(console, b"\x1b[M  ")
        time.sleep(0.1)
        send(console, b"o")
        time.sleep(0.1)
        assert len(box.json("pending")) == 2


def test_reports_stay_out_of_a_prompt_even_in_pieces(box):
    child = box.start("run", "-c", "touch one")
    with Tmux(box) as console:
        console.ready("$ touch one")
        console.press("d")
        console.wait_for("Message")
        data = report(console, CLICK, "Tools")
        for piece in data[:5], data[5:], b"\x1b[M \xc8\xc8":
            send(console, piece)
            time.sleep(0.1)
        console.enter("not now")
        assert box.finish(child).returncode == 126
    assert box.json("audit")[-1]["message"].endswith("not now")
    assert ";" not in box.json("audit")[-1]["message"]


def test_the_wheel_scrolls_a_pane(box):
    box.start("run", "-c", "echo hello" + " " * 2400 + "; touch hidden")
    with Tmux(box, size=(80, 24)) as console:
        console.wait_for("d deny", "Space more", "? help")
        use(console, WHEEL_DOWN, "the command goes on")
        use(console, WHEEL_UP, "▲ 3 more lines")
        console.wait_for("$ echo hello")


def test_the_help_scrolls_and_the_frame_fits_a_small_window(box):
    queue_up(box, "one")
    with Tmux(box, size=(80, 14)) as console:
        lines = console.ready("$ touch one").splitlines()
        assert "…" not in lines[0]
        assert all(hint in lines[-1] for hint in ["o once", "d deny", "? help"])
        console.press("?")
        assert "Switch view" not in console.wait_for("Keys", "more lines")
        console.press(*["Space"] * 5)
        console.wait_for("Switch view")
        console.press("o")
        console.wait_for("$ touch one")
        assert len(box.json("pending")) == 1


def test_ctrl_l_repairs_the_screen(box):
    with Tmux(box) as console:
        console.wait_for("No requests yet")
        Path(console.variable("pane_tty")).write_text("\x1b[2JSCRAWL")
        console.wait_for("SCRAWL")
        console.press("C-l")
        assert "SCRAWL" not in console.wait_for("No requests yet")

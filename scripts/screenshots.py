"""Makes the PNGs in screenshots/ by playing `bailiff demo` under tmux.

usage: screenshots.py BAILIFF DIRECTORY
"""

# Debian 12's Pillow has no type information.
# mypy: disable-error-code="import"

import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

Colour = tuple[int, int, int]

FONTS = Path("/usr/share/fonts/truetype/dejavu")
FONT_SIZE = 25
CELL_WIDTH, CELL_HEIGHT = 15, 34
MARGIN = 24
PATIENCE_SECONDS = 30
SETTLING_SECONDS = 0.8  # the answer keys are off for half a second


@dataclass(frozen=True)
class Look:
    text: Colour
    background: Colour
    bold: bool = False
    reverse: bool = False
    underlined: bool = False


DARK = Look(text=(222, 225, 230), background=(20, 22, 27))
LIGHT = Look(text=(30, 32, 36), background=(253, 253, 251))


def palette(index: int) -> Colour:
    """xterm's colours 16 to 255, which are all that the console uses on such a terminal."""
    if index >= 232:
        grey = 8 + 10 * (index - 232)
        return (grey, grey, grey)
    levels = (0, 95, 135, 175, 215, 255)
    index -= 16
    return (levels[index // 36], levels[index // 6 % 6], levels[index % 6])


def restyle(look: Look, parameters: str, theme: Look) -> Look:
    codes = iter(int(code or 0) for code in parameters.split(";"))
    for code in codes:
        if code in (38, 48):
            next(codes)
            colour = palette(next(codes))
            look = replace(look, text=colour) if code == 38 else replace(look, background=colour)
        else:
            look = {
                0: theme,
                1: replace(look, bold=True),
                4: replace(look, underlined=True),
                7: replace(look, reverse=True),
                39: replace(look, text=theme.text),
                49: replace(look, background=theme.background),
            }[code]
    return look


def cells(capture: str, theme: Look) -> Iterator[tuple[int, int, str, Look]]:
    look = theme
    for row, line in enumerate(capture.splitlines()):
        column = 0
        for parameters, character in re.findall(r"\x1b\[([0-9;]*)m|(.)", line):
            if character:
                yield column, row, character, look
                column += 1
            else:
                look = restyle(look, parameters, theme)


# Borders are drawn, as terminals do, because a font's own leave gaps between rows.
ARMS = {"─": "lr", "│": "ud", "┃": "ud", "├": "udr", "┤": "udl"}
BLOCKS = "▁▂▃▄▅▆▇█"
CORNERS = {"╭": (1, 1, 180), "╮": (-1, 1, 270), "╯": (-1, -1, 0), "╰": (1, -1, 90)}


def draw_border(draw: ImageDraw.ImageDraw, x: int, y: int, character: str, colour: Colour) -> None:
    mid_x, mid_y = x + CELL_WIDTH // 2, y + CELL_HEIGHT // 2
    if character in CORNERS:
        across, down, angle = CORNERS[character]
        radius = CELL_WIDTH // 2 + 1
        centre_x, centre_y = mid_x + across * radius, mid_y + down * radius
        box = (centre_x - radius, centre_y - radius, centre_x + radius + 1, centre_y + radius + 1)
        draw.arc(box, angle, angle + 90, fill=colour, width=2)
        top, bottom = sorted((centre_y, mid_y + down * CELL_HEIGHT // 2))
        draw.rectangle((mid_x, top, mid_x + 1, bottom), fill=colour)
        return
    arms = {
        "l": (x, mid_y, mid_x + 1, mid_y + 1),
        "r": (mid_x, mid_y, x + CELL_WIDTH, mid_y + 1),
        "u": (mid_x, y, mid_x + 1, mid_y),
        "d": (mid_x, mid_y, mid_x + 1, y + CELL_HEIGHT),
    }
    for arm in ARMS[character]:
        draw.rectangle(arms[arm], fill=colour)


def render(capture: str, columns: int, theme: Look, path: Path) -> None:
    regular = ImageFont.truetype(str(FONTS / "DejaVuSansMono.ttf"), FONT_SIZE)
    bold = ImageFont.truetype(str(FONTS / "DejaVuSansMono-Bold.ttf"), FONT_SIZE)
    rows = len(capture.splitlines())
    size = (columns * CELL_WIDTH + 2 * MARGIN, rows * CELL_HEIGHT + 2 * MARGIN)
    image = Image.new("RGB", size, theme.background)
    draw = ImageDraw.Draw(image)
    for column, row, character, look in cells(capture, theme):
        x, y = MARGIN + column * CELL_WIDTH, MARGIN + row * CELL_HEIGHT
        text, back = (look.background, look.text) if look.reverse else (look.text, look.background)
        if back != theme.background:
            draw.rectangle((x, y, x + CELL_WIDTH - 1, y + CELL_HEIGHT - 1), fill=back)
        if look.underlined:
            draw.line((x, y + CELL_HEIGHT - 2, x + CELL_WIDTH, y + CELL_HEIGHT - 2), fill=text, width=2)
        if character in ARMS or character in CORNERS:
            draw_border(draw, x, y, character, text)
        elif character in BLOCKS:
            height = CELL_HEIGHT * (BLOCKS.index(character) + 1) // len(BLOCKS)
            bottom = y + CELL_HEIGHT - 1
            draw.rectangle((x, bottom - height + 1, x + CELL_WIDTH - 1, bottom), fill=text)
        else:
            draw.text((x, y + 2), character, font=bold if look.bold else regular, fill=text)
    image.save(path, optimize=True)
    print(path)


class Stage:
    """The demo, in a tmux server of its own."""

    def __init__(self, binary: Path, scratch: Path, pictures: Path) -> None:
        self.binary = binary
        self.scratch = scratch
        self.pictures = pictures
        self.columns = 0

    def tmux(self, *arguments: str) -> str:
        argv = ["tmux", "-u", "-f", "/dev/null", "-S", str(self.scratch / "socket"), *arguments]
        environment = {"PATH": "/usr/bin:/bin", "HOME": str(self.scratch), "LANG": "C.UTF-8"}
        return subprocess.check_output(argv, env=environment, encoding="utf-8")

    def start(self) -> None:
        demo = shlex.join(["env", "TERM=tmux-256color", f"TMPDIR={self.scratch}", str(self.binary), "demo"])
        self.tmux("new-session", "-d", demo, ";", "set", "-g", "status", "off")

    def bailiff(self, *arguments: str) -> "subprocess.Popen[bytes]":
        """Starts a command in the demo's project."""
        [home] = self.scratch.glob("bailiff-demo-*")
        environment = {
            "PATH": "/usr/bin:/bin",
            "HOME": str(home),
            "BAILIFF_HOME": str(home / ".local/state/bailiff"),
        }
        argv = [str(self.binary), *arguments]
        quiet = subprocess.DEVNULL
        return subprocess.Popen(argv, cwd=home / "shop", env=environment, stdout=quiet, stderr=quiet)

    def add_tool(self, name: str, command: str, runs: int) -> None:
        """Declares and approves another tool in the demo's project, and allows so many runs."""
        [home] = self.scratch.glob("bailiff-demo-*")
        manifest = f"name: {name}\ndescription: {name}\ncommand: {command}\n"
        (home / "tool.d").mkdir(exist_ok=True)
        path = home / "tool.d" / f"{name}.yaml"
        path.write_text(manifest + "base_preset: file_processor\n")

        self.bailiff("tool", "add", str(path)).wait()
        self.bailiff("tool", "approve", name).wait()
        for _ in range(runs):
            with self.bailiff("tool", "run", name):
                self.wait_for(f"TRIAL  {name}")
                self.press("o", then="All clear")

    def resize(self, columns: int, rows: int) -> None:
        self.columns = columns
        self.tmux("resize-window", "-x", str(columns), "-y", str(rows))
        time.sleep(SETTLING_SECONDS)

    def wait_for(self, text: str) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while text not in (screen := self.tmux("capture-pane", "-p")):
            if time.monotonic() > deadline:
                sys.exit(f"gave up waiting for {text!r}; the screen shows:\n{screen}")
            time.sleep(0.05)
        time.sleep(SETTLING_SECONDS)

    def press(self, keys: str, then: str) -> None:
        self.tmux("send-keys", keys)
        self.wait_for(then)

    def shoot(self, name: str, theme: Look = DARK) -> None:
        capture = self.tmux("capture-pane", "-p", "-e", "-N")
        if "bailiff-demo-" in capture:
            sys.exit(f"{name} would show a path of this machine:\n{capture}")
        render(capture, self.columns, theme, self.pictures / f"{name}.png")


def show_grants(stage: Stage) -> None:
    def finish(*arguments: str) -> None:
        stage.bailiff(*arguments).wait()

    def answer(command: str, scope: str) -> None:
        with stage.bailiff("run", "--session", "checkout-fix", "-c", command):
            stage.wait_for(f"$ {command}")
            if scope == "permanent":
                stage.press("p", then="y/n")
            stage.press({"once": "o", "session": "s", "permanent": "y"}[scope], then="All clear")

    stage.press("1", then="All clear")
    finish("rules", "add", "sandbox", "make", "test")
    finish("rules", "add", "ask", "npm", "publish")
    finish("rules", "add", "deny", "--", "git", "push", "--force")
    answer("mkdir -p dist", "permanent")
    answer("touch dist/ready", "session")
    for command in ("mkdir dist/css", "mkdir dist/js", "touch dist/a", *["make test"] * 4):
        finish("run", "--session", "checkout-fix", "-c", command)
    for target in ("lint", "build", "docs"):
        answer(f"cp dist/ready dist/{target}.done", "once")
    stage.resize(132, 24)
    stage.press("3", then="SUGGESTED")
    stage.shoot("grants")


def show_history(stage: Stage) -> None:
    def run(command: str) -> None:
        stage.bailiff("run", "--session", "checkout-fix", "-c", command).wait()

    routine = ("ls dist", "grep -c mug data/prices.csv", "make test", "du -sh dist", "ls -R")
    for burst in (2, 3, 5, 7, 9, 6, 4, 2, 1, 3, 6, 8, 5, 3):
        for command in (routine * 2)[:burst]:
            run(command)
        time.sleep(SETTLING_SECONDS)
    for command in (
        "find . -name '*.csv'",
        "mkdir dist/img",
        "cat data/stock.csv",
        "cat ~/.local/state/bailiff/bailiff.key",
        "wc -l data/prices.csv",
        "touch dist/index.html",
        "cut -d, -f1 data/prices.csv | sort",
        "make test",
        "head -n 2 data/prices.csv",
        "sort -t, -k2 -n data/prices.csv",
    ):
        run(command)
    stage.resize(132, 32)
    stage.press("4", then="chain intact")
    stage.shoot("history")


def play(stage: Stage) -> None:
    stage.resize(124, 27)
    stage.wait_for("Pending (4)")
    stage.press("j", then="$ sort")
    stage.shoot("pending")
    stage.press("k", then="$ rm")
    stage.resize(80, 24)
    stage.shoot("narrow-light", LIGHT)
    stage.resize(124, 27)
    stage.press("s", then="$ sort")
    stage.press("o", then="$ ./scripts/seed")
    stage.press("o", then="$ cat ~/.aws")
    stage.press("o", then="Type yes")
    stage.press("ye", then=": ye")
    stage.shoot("escalation")
    stage.press("Escape", then="d deny")
    stage.press("d", then="Message")
    stage.press("Enter", then="Press v")
    stage.resize(100, 40)
    stage.press("v", then="+from discounts")
    stage.shoot("preview")
    stage.resize(124, 27)
    stage.press("a", then="y/n")
    stage.press("y", then="Press 2")
    stage.press("jjjj", then="The sandbox stopped it")
    stage.shoot("recent")
    stage.press("Escape", then="All clear")
    stage.press("2", then="Press a")
    stage.press("a", then="for trial?")
    stage.press("y", then="Pending (1)")
    stage.press("1", then="TRIAL  by-price")
    stage.press("o", then="Press 2 to see why")
    stage.add_tool("disk-space", "[df, -h]", runs=2)
    stage.add_tool("today", "[date]", runs=3)
    stage.resize(124, 36)
    stage.press("2", then="Widens")
    stage.shoot("tools")
    show_grants(stage)
    show_history(stage)


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    binary, pictures = (Path(argument).resolve() for argument in sys.argv[1:])
    pictures.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir="/var/tmp") as scratch:
        stage = Stage(binary, Path(scratch), pictures)
        stage.start()
        try:
            play(stage)
        finally:
            stage.tmux("kill-server")


if __name__ == "__main__":
    main()

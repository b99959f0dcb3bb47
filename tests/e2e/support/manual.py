"""The README and docs/, taken apart: examples, inline code, links, sections and tables."""

import re
from dataclasses import dataclass

from installed import SOURCES

PAGES = ["README.md", *sorted(str(p.relative_to(SOURCES)) for p in SOURCES.glob("docs/**/*.md"))]
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
HEADING = re.compile(r"^#+ (.*)$", re.MULTILINE)


@dataclass(frozen=True)
class Example:
    page: str
    line: int
    language: str
    text: str

    def __str__(self):
        return f"{self.page}:{self.line}"

    def steps(self):
        """Each command of a shell example, with the lines that it is shown to print."""
        steps = []
        for line in self.text.replace("\\\n", "").splitlines():
            if self.language == "console" and not line.startswith("$ "):
                steps[-1][1].append(line)
            elif line.strip() and not line.startswith("#"):
                steps.append((re.sub(r"\s+# .*", "", line.removeprefix("$ ")), []))
        return steps


def source(page):
    return (SOURCES / page).read_text()


def prose(page):
    return FENCE.sub("", source(page))


def examples(*languages, pages=PAGES):
    """The fenced blocks in these languages, or all of them."""
    return [
        Example(page, source(page).count("\n", 0, found.start()) + 1, found[1], found[2])
        for page in pages
        for found in FENCE.finditer(source(page))
        if not languages or found[1] in languages
    ]


def code_spans(text):
    return [" ".join(span.replace("\\|", "|").split()) for span in re.findall(r"`([^`]+)`", text)]


def links(text):
    """The targets of links and pictures."""
    return re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]+`", "code", text))


def sections(page):
    """The text under each heading, by the anchor that GitHub gives it."""
    _, *parts = HEADING.split(prose(page))
    anchors = [re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in parts[::2]]
    return dict(zip(anchors, parts[1::2], strict=True))


def rows(text, first_column):
    """The cells of each row, in the tables whose first column has this title."""
    found = []
    for table in re.findall(r"(?:^\|.*\n)+", text, re.MULTILINE):
        head, _, *body = [
            [cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]]
            for line in table.splitlines()
        ]
        if head[0] == first_column:
            found += body
    return found

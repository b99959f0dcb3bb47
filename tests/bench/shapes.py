"""Hostile lines of any size, for the `growth` benchmark and the tests. Never run them."""

from typing import Callable

MIB = 1024 * 1024
Shape = Callable[[int], str]


def repeated(unit: str, before: str = "", after: str = "") -> Shape:
    """`unit` as often as fits in the size. Each @ in it becomes the count so far, in hex."""

    def make(size: int) -> str:
        pieces: list[str] = []
        room = size - len(before) - len(after)
        while (room := room - len(piece := unit.replace("@", f"{len(pieces):x}"))) >= 0:
            pieces.append(piece)
        return before + "".join(pieces) + after

    return make


def halves(first: Shape, second: Shape) -> Shape:
    """For costs that are the product of two counts."""
    return lambda size: first(size // 2) + second(size // 2)


SHAPES: dict[str, Shape] = {
    "list": repeated("a;"),
    "safe list": repeated("ls;"),
    "distinct programs": repeated("p@;"),
    "lines": repeated("cat f@\n"),
    "chain": repeated("ls&&", after="ls"),
    "pipeline": repeated("cat|", after="cat"),
    "background": repeated("a&"),
    "subshells": repeated("(a);"),
    "words": repeated(" a", "echo"),
    "unknown's words": repeated(" a", "unheard-of"),
    "long word": repeated("a", "cat "),
    "quotes": repeated("''a", "echo "),
    "same path": repeated(" a", "cat"),
    "distinct paths": repeated(" @", "cat"),
    "outside paths": repeated(" /srv/@", "cat"),
    "removals": repeated(" @", "rm -rf"),
    "copies": repeated(" @", "cp", " d/"),
    "deep path": repeated("a/", "cat "),
    "deep paths": repeated(" @" + "/a" * 240, "touch"),
    "dot-dots": repeated(" " + "a/../" * 800 + "@", "cat"),
    "flags": repeated(" -l", "ls"),
    "distinct flags": repeated(" --f@", "grep"),
    "clustered flags": repeated("l", "ls -"),
    "git options": repeated(" -c a.b@=c", "git", " log"),
    "git directories": repeated(" -C a", "git", " log"),
    "hosts": repeated(" h@.test", "curl"),
    "redirections": repeated(">f@", "ls"),
    "here-documents": repeated("cat <<E\n$a\nE\n"),
    "here-document": repeated("$a `b`\n", "cat <<E\n", "E\n"),
    "here-strings": repeated("<<<a", "sh"),
    "cds": repeated("cd a;ls;"),
    "certain cds": repeated("cd a&&", after="ls"),
    "directories by paths": repeated(" @", "cd a;cd b;cd c;cd d;cat"),
    "deep directory by paths": repeated(" @", "cd " + "a/" * 1900 + "&&cat"),
    "needs by commands": halves(
        lambda size: "cat " + " ".join(f"/srv/{n}" for n in range(min(500, size // 10))) + ";",
        lambda size: "a;" * min(20000, size // 2),
    ),
    "input by commands": halves(
        lambda size: "sh -c '" + "a;" * min(10000, size // 4) + "'", repeated("a", " <<<")
    ),
    "assignments": repeated("v@=1;"),
    "prefixes": repeated("v@=1 ", after="ls"),
    "exports by commands": halves(repeated("export v@=1;"), repeated("ls;")),
    "long export by commands": halves(repeated("a", "export v=", ";"), repeated("a;")),
    "doubling": repeated("a=$a$a;", "a=x;", "cat $a"),
    "variables": repeated(" $v@", "echo"),
    "adjacent variables": repeated("$a", "cat "),
    "array": repeated("a ", "v=(", ");cat ${v[@]}"),
    "substitutions": repeated(" `a`", "echo"),
    "arithmetic": repeated("+a", "((1", "))"),
    "conditions": repeated("&&a", "[[ a", " ]]"),
    "cases": repeated("a)b;;", "case a in ", "esac"),
    "loops": repeated("for a in 1 2 3;do b $a;done;"),
    "functions": repeated("f@(){ a;};f@;"),
    "braces": repeated("{a,b}", "cat "),
    "ranges": repeated(" {1..999}", "cat"),
    "open braces": repeated("{", "cat "),
    "globs": repeated(" *@", "cat"),
    "home globs": repeated(" ~/.*@/*", "cat"),
    "stars": repeated(" ~/" + "*?" * 100 + "@", "cat"),
    "wrappers": repeated("env nice timeout 1 ls;"),
    "wrapped words": repeated(" a", "env " * 90 + "cat"),
    "shells": repeated("sh -c a;"),
    "shell text": repeated("a;", "sh -c '", "'"),
    "shell texts": repeated("sh -c '" + "a;" * 5000 + "';"),
    "evals": repeated(" a", "eval " * 90),
    "xargs": repeated(" {}", "xargs -I{} cat"),
    "find -exec": repeated(" -exec cat {} +", "find ."),
    "find roots by -exec": halves(repeated(" @", "find"), repeated(" -exec cat {} +")),
    "sed": repeated("s/a/b/;", "sed '", "'"),
    "sed files": repeated("w @\n", "sed '", "'"),
    "sed scripts": repeated(" -e p", "sed"),
    "awk": repeated('print>"@";', "awk '{", "}'"),
    "awk patterns": repeated("/a/;", "awk '", "'"),
}

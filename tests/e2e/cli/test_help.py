"""--help, --version, the manual page and the completions, which all come from the command table."""

import re
import shlex
import shutil

import pytest
from help_text import bailiff_arguments, command_names, help_of, options_of, section
from installed import BUILD, SOURCES
from tmux import Tmux

MANUALS = BUILD / "manuals"


def test_every_command_has_examples_whose_options_parse(box):
    for name in command_names(box):
        text = help_of(box, name)
        assert text.startswith(f"usage: bailiff {name}")
        own = name.split()
        examples = [bailiff_arguments(line) for line in section(text, "Examples")]
        examples = [words for words in examples if words[: len(own)] == own]
        assert examples, name
        for words in examples:
            # --help lets all the rest be parsed, and nothing be done.
            assert box.bailiff(*own, "--help", *words[len(own) :]).stdout == text, words
        assert box.bailiff(*own, "--help", "--no-such-option").stdout != text
    assert not box.state.exists()


@pytest.mark.parametrize("name", ["", "tool", "rules", "file", "session"])
def test_the_overview_and_each_group_have_examples(box, name):
    text = help_of(box, name)
    assert text.startswith(f"usage: bailiff {name}")
    assert section(text, "Commands") and section(text, "Examples")


def test_the_version_is_the_projects_even_with_a_broken_config(box):
    version = re.search(r"project\(bailiff VERSION (\S+)", (SOURCES / "CMakeLists.txt").read_text())
    box.configure("{")
    assert box.bailiff("--version").stdout == f"bailiff {version[1]}\n"


def test_the_manual_page_has_all_the_help_and_no_warning(box):
    page = box.execute(["man", "--warnings=w", "-l", MANUALS / "bailiff.1"], env={"MANWIDTH": "200"})
    assert (page.returncode, page.stderr) == (0, "")
    shown = " ".join(page.stdout.split())
    for name in command_names(box):
        text = help_of(box, name)
        synopsis = text.splitlines()[0].removeprefix("usage: ")
        for line in [synopsis, *section(text, "Options"), *section(text, "Examples")]:
            assert " ".join(line.split()) in shown


# What is typed before Tab, and what Tab adds.
COMPLETIONS = [
    ("pend", "ing"),
    ("--vers", "ion"),
    ("audit ver", "ify"),
    ("audit --fol", "low"),
    ("tool app", "rove"),
    ("audit export --format c", "sv"),
    ("audit --outcome exp", "ired"),
    ("run --mode read", "-only"),
    ("run --mode=work", "space-write"),
    ("run --net host.test:443 --backend lan", "dlock"),
    ("approve 4 --scope perm", "anent"),
    ("setup cl", "aude"),
    ("rules add esc", "alate"),
    ("code --runtime no", "de"),
    ("run --read no", "tes.txt"),
    ("file read no", "tes.txt"),
    ("file read --session s two", "\\ words.txt"),
    ("run --workspace so", "urces/"),
    ("run -- sha512s", "um"),
    ("run -- cat no", "tes.txt"),
    ("run --reason no", ""),
    ("deny no", ""),
    ("rules add allow esc", ""),
    ("hook gem", "ini"),
]
SHELLS = {
    "bash": ". ~/manuals/bailiff.bash; PS1='shell> '",
    "zsh": "PS1='shell> ' exec zsh -f",
    "fish": "exec fish --no-config -C 'source ~/manuals/bailiff.fish; "
    "set fish_autosuggestion_enabled 0; function fish_prompt; echo -n shell\\>\\ ; end'",
}
ZSH_SETUP = "fpath=(~/manuals $fpath); autoload compinit; compinit -uD; unsetopt auto_remove_slash"


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_in_the_real_shell(box, shell):
    shutil.copytree(MANUALS, box.home / "manuals")
    for name in ("notes.txt", "two words.txt", "sources/main.c", "some-file"):
        box.write(name)
    with Tmux(box, SHELLS[shell]) as terminal:

        def wait_for_line(holds):
            """The last line that has a prompt, without the prompt."""

            def line(screen):
                return ["", *re.findall(r"^shell>(.*)$", screen, re.MULTILINE)][-1].strip()

            return line(terminal.wait_until(lambda s: "\nshell>" in f"\n{s}" and holds(line(s)), shell))

        wait_for_line(lambda line: not line)
        if shell == "zsh":
            terminal.shell(ZSH_SETUP + "; echo set$((1))")
            terminal.wait_for("set1")
        for typed, added in COMPLETIONS:
            # The @ shows when the shell has dealt with the Tab.
            terminal.tmux("send-keys", "-l", f"bailiff {typed}\t@")
            line = wait_for_line(lambda line: line.endswith("@"))
            assert line[:-1].strip() == f"bailiff {typed}{added}"
            terminal.tmux("send-keys", "C-u")
            wait_for_line(lambda line: not line)


def test_every_command_and_option_is_offered(box):
    for name in command_names(box):
        *parents, word = name.split()
        before = shlex.join(["bailiff", *parents])
        script = f"""
            . {MANUALS}/bailiff.bash
            offer() {{ COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _bailiff bailiff "${{!#}}"; }}
            offer {before} ''; echo "${{COMPREPLY[*]}}"
            offer bailiff {name} -; echo "${{COMPREPLY[*]}}"
        """
        commands, options = box.shell(script).splitlines()
        assert word in commands.split()
        assert set(options.split()) == {"--help", *options_of(box, name)}

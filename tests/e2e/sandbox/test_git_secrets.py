"""Tokens in git's settings, and secret files in its history, are not shown unasked."""

import base64

import pytest
from processes import use

TOKEN = "Zx81Kq0PmW3vTn"
ADDRESS = f"https://dev:{TOKEN}@code.test/shop.git"
SETTINGS = {
    "address": (f"git remote add origin {ADDRESS}", ".git/config"),
    "bare token": (f"git remote add origin https://{TOKEN}@code.test/r", ".git/config"),
    "insteadOf": (f"git config --global url.{ADDRESS}.insteadOf shop:", "~/.gitconfig"),
    "header": (f"git config http.extraHeader 'AUTHORIZATION: basic {TOKEN}'", ".git/config"),
    "helper": (f"git config credential.helper '!f() {{ echo password={TOKEN}; }}; f'", ".git/config"),
    "proxy": (f"git config http.proxy me:{TOKEN}@proxy.test:3128", ".git/config"),
    "comment": (f"echo '# url = {ADDRESS}' >>.git/config", ".git/config"),
    "xdg": (
        f"mkdir -p ~/.config/git && git config -f ~/.config/git/config github.token {TOKEN}",
        "~/.config/git/config",
    ),
    "included": (
        f"git config -f ~/mail sendemail.smtpPass {TOKEN} && git config --global include.path mail",
        "~/mail",
    ),
    "nested": (f"git init -q a/b && git -C a/b remote add o {ADDRESS}", "a/b/.git/config"),
    "submodule": (
        f"git init -q --bare .git/modules/a/b && git -C .git/modules/a/b remote add o {ADDRESS}",
        ".git/modules/a/b/config",
    ),
}


@pytest.fixture
def repository(box):
    use(box, "linux")
    box.shell("git init -q -b main && git commit -q --allow-empty -m first")
    return box


def unasked(box, line):
    result = box.bailiff("run", "--wait", "0", "-c", line)
    assert result.returncode == 0, result
    return result.stdout


@pytest.mark.parametrize("kind", SETTINGS)
def test_a_token_is_in_no_file_that_a_command_can_read(repository, kind):
    setup, path = SETTINGS[kind]
    repository.shell(setup)
    repository.write("probe", f"#!/bin/sh\nbase64 {path}\n", mode=0o755)
    assert TOKEN.encode() in base64.b64decode(repository.shell("./probe"))
    for line in ("./probe", f"base64 {path}"):
        copy = base64.b64decode(unasked(repository, line)).decode()
        assert TOKEN not in copy and "left the tokens" in copy
    assert repository.check("true", "--read", repository.path(path))["decision"] == "escalate"
    assert TOKEN in repository.run(f"cat {path}", "--read", repository.path(path)).stdout


def test_every_other_setting_reads_the_same(repository):
    repository.shell(
        r"""git config alias.odd ' !f() { echo "a\b" # c; }; f '; git config 'x.a "b" \c.y' $'1\n\t2'
        git config credential.helper '!f() { echo password=$FROM_VARIABLE; }; f'
        git config user.signingKey 3AA5C34371567BD2; git config core.askPass /bin/ask
        git remote add ssh ssh://git@code.test/r; git remote add named https://dev@code.test/r"""
    )
    assert unasked(repository, "cat .git/config") == repository.shell("cat .git/config")
    repository.shell(f"git remote add origin {ADDRESS}")
    for line in ("git config -l", "git remote -v"):
        assert unasked(repository, line) == repository.shell(line).replace(f"dev:{TOKEN}@", "")
    assert TOKEN not in str(repository.check("git fetch origin"))


def test_changing_the_settings_keeps_the_token(repository):
    repository.shell(f"git remote add origin {ADDRESS} && git branch other")
    line = "git config a.b c && git remote add two ../two && git branch -u other && git remote -v"
    assert repository.check(line)["risk"] == "caution"
    result = repository.run(line)
    assert result.returncode == 0 and "dev:[masked]@code.test" in result.stdout, result
    assert repository.shell("git remote get-url origin; git config a.b") == f"{ADDRESS}\nc\n"
    for rest in ("./probe", "base64 .git/config", "git remote -v | tr a-z A-Z", "git config -l >f"):
        assert repository.check(f"git config a.b d; {rest}")["risk"] == "dangerous", rest
    preview = repository.bailiff("preview", "--json", "-c", "git config a.b d; rev .git/config")
    assert "code.test"[::-1] in preview.stdout and TOKEN[::-1] not in preview.stdout, preview


def test_a_tracked_file_of_settings_is_never_committed_without_its_token(repository):
    repository.shell(
        f"git config -f shared github.token {TOKEN} && git config include.path ../shared"
        " && git add shared && git commit -qm shared"
    )
    assert unasked(repository, "git status --short") == ""

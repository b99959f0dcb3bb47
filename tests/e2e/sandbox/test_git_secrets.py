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
    assert TOKEN not in repository.bailiff("file", "read", repository.path(path)).stdout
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
        expected = repository.shell(line).replace(f"dev:{TOKEN}@", "")
        assert unasked(repository, line).startswith(expected)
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


def test_a_nested_repository_signs_in_with_its_own_token(repository):
    repository.shell(f"git init -q lib && git -C lib remote add origin {ADDRESS}")
    config = str(repository.path("lib/.git/config"))
    for line in ("git -C lib fetch", "cd lib && git push 2>&1 | tail"):
        assert config in repository.check(line)["needs"]["read"], line
    for rest in ("git commit -F .git/config", "grep -r dev .", "cut -c 9- .git/*"):
        assert config not in repository.check(f"cd lib; git fetch; {rest}")["needs"]["read"], rest


def test_a_token_that_a_pull_left_in_the_reflogs_is_not_shown(repository):
    repository.shell(f"GIT_REFLOG_ACTION='pull {ADDRESS}' git commit -q --allow-empty -m pulled")
    line = "(git reflog; git reflog main; cat .git/logs/HEAD) | tr a-z A-Z"
    outside = repository.shell(line)
    assert outside.count(TOKEN.upper()) == 3
    assert unasked(repository, line) == outside.replace(f"DEV:{TOKEN.upper()}@", "")
    assert "dev:[masked]@" in unasked(repository, "git commit -q --allow-empty -m x; git reflog")
    assert TOKEN in repository.shell("git reflog")


def test_a_tracked_file_of_settings_is_never_committed_without_its_token(repository):
    repository.shell(
        f"git config -f shared github.token {TOKEN} && git config include.path ../shared"
        " && git add shared && git commit -qm shared"
    )
    assert unasked(repository, "git status --short") == ""


SECRET_FILES = [".env", "api/.env.local", "deploy/server.pem", "infra/prod.tfvars", "a/.aws/credentials"]
ORDINARY_FILES = [".env.example", "example.env", 'fix "1" [é]\\/.env', "notes.txt"]


@pytest.fixture
def slipped(repository):
    """Its secret files are gone, so that masking knows nothing of them."""
    for name in SECRET_FILES:
        repository.write(name, f"SECRET in {name}\n")
    for number, name in enumerate(ORDINARY_FILES):
        repository.write(name, f"ordinary {number}\n")
    repository.shell(
        "git add -A && git commit -qm slip && echo SECRET too >>.env && echo more >>notes.txt"
        f" && git stash -q && git rm -q {' '.join(SECRET_FILES)} && git commit -qm mend"
    )
    return repository


@pytest.mark.parametrize("backend", ["linux", "bubblewrap"])
def test_history_shows_every_file_but_the_secret_ones(slipped, backend):
    use(slipped, backend)
    for line in (
        "git log -p",
        "git show HEAD~1",
        "git diff HEAD~2 HEAD~1",
        "git grep . HEAD~1",
        "git format-patch --stdout -2",
        "env -i git log -p",
        "git log -p && git commit -q --allow-empty --dry-run; true",
    ):
        assert "SECRET" in slipped.shell(line)
        shown = unasked(slipped, line)
        assert "SECRET" not in shown, line
        assert all(f"ordinary {number}" in shown for number in range(len(ORDINARY_FILES))), line
    assert "SECRET" in slipped.shell("git stash show -p")
    shown = unasked(slipped, "git stash show -p")
    assert "SECRET" not in shown and "+more" in shown


def test_the_owners_attributes_hold_but_do_not_reveal(slipped):
    slipped.write("~/.config/git/attributes", "notes.txt -diff")
    slipped.write(".gitattributes", ".env diff\n*.pem diff=x\n")
    slipped.write(".git/info/exclude", "ignored\n")
    slipped.write("ignored")
    for local in (None, "example.env -diff"):
        if local:
            slipped.write(".git/info/attributes", local)
        shown = unasked(slipped, "git log -p; git status --short")
        assert "SECRET" not in shown and "ordinary 3" not in shown and "ignored" not in shown
        assert ("ordinary 1" in shown) == (not local) and "ordinary 2" in shown


def test_a_named_read_asks_and_is_then_shown(slipped):
    slipped.shell(f"echo API_TOKEN={TOKEN} >.env && git add .env && git commit -qm again")
    slipped.shell("git rm -q --cached .env")
    for line in ("git show HEAD:.env", "git log -p -- .env"):
        assert slipped.check(line)["decision"] == "escalate"
        assert TOKEN in slipped.run(line).stdout, line
    assert "SECRET" in slipped.run("git cat-file -p HEAD~2:deploy/server.pem").stdout


def test_such_a_file_merges_and_applies_as_it_does_outside(repository):
    repository.shell(
        "git switch -qc base && seq 9 >.env && git add .env && git commit -qm base"
        " && git switch -qc one && sed -i s/1/one/ .env && git commit -qam one"
        " && git switch -qc two base && sed -i s/9/two/ .env && git commit -qam two"
        " && git switch -q main"
    )
    merged = "git merge-tree --write-tree one two"
    assert unasked(repository, merged) == repository.shell(merged)
    unasked(repository, "git format-patch --stdout main..one | git apply --cached")
    assert repository.shell("git diff --cached one") == ""

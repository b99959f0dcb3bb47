"""Secrets in the system's settings and among the toolchains, which every command can read."""

import os

import pytest
from box import Box

SECRET = "x7Kq2mWz9RbT4vLp"
HOST = "packages.example.test"
ADDRESS = f"https://me:{SECRET}@{HOST}/a"

# Each names the host, which a command must still find there.
SETTINGS = {
    "etc/pip.conf": f"[global]\nindex-url = {ADDRESS}\n",
    "etc/npmrc": f"registry=https://{HOST}/\n//{HOST}/:_authToken={SECRET}\n",
    "etc/uv/uv.toml": f'index-url = "https://{HOST}/{SECRET}/simple"\n',
    "etc/apt/sources.list.d/our.list": f"deb {ADDRESS} stable main\n",
    "etc/environment": f"MIRROR={HOST}\nDEPLOY_TOKEN={SECRET}\n",
    "opt/maven/conf/settings.xml": f"<id>{HOST}</id>\n<password>{SECRET}</password>\n",
}
TOOLCHAINS = {
    "~/.nvm/versions/node/v20/etc/npmrc": SETTINGS["etc/npmrc"],
    "~/miniconda3/.condarc": f"channels: [https://{HOST}/t/{SECRET}/our]\n",
}
PROJECT = {
    "pip.conf": SETTINGS["etc/pip.conf"],
    "api/uv.toml": SETTINGS["etc/uv/uv.toml"],
    ".cargo/config.toml": f'[registries.our]\nindex = "https://{HOST}/"\ntoken = "{SECRET}"\n',
}


@pytest.fixture
def machine(binary):
    """A box whose programs all start with an /etc and an /opt of the box's own."""
    if os.geteuid() != 0:
        pytest.skip("needs root")

    class Machine(Box):
        def spawn(self, argv, env=None, **options):
            enter = (
                f"mount --bind {self.root}/etc /etc && mount --bind {self.root}/opt /opt"
                ' && exec "$@"'
            )
            return super().spawn(["unshare", "-m", "sh", "-c", enter, "-", *argv], env, **options)

    with Machine(binary) as made:
        made.write(made.root / "etc/passwd", "root:x:0:0::/root:/bin/sh\n")
        made.mkdir(made.root / "opt")
        yield made


def unasked(box, line):
    assert box.check(line)["decision"] == "allow"
    return box.bailiff("run", "-c", line).stdout


def test_what_only_root_may_read_is_closed(machine):
    for name, mode in {
        "etc/kubernetes/admin.conf": 0o600,
        "etc/a/b/c/group.cnf": 0o640,
        "etc/vault/open.txt": 0o644,
        "etc/web.keytab": 0o644,
        "opt/app/.env": 0o644,
        "opt/app/config.yml": 0o600,
    }.items():
        machine.write(machine.root / name, f"{SECRET}\n", mode=mode)
    (machine.root / "etc/vault").chmod(0o700)
    machine.write(machine.root / "etc/truststore.jks", "x7K plain\n")
    machine.path("link").symlink_to("/etc")
    machine.write("show", "grep -rhs x7K /etc /opt")
    assert machine.shell("sh show").count(SECRET) == 6
    assert unasked(machine, "grep -rhs x7K /etc /opt") == "x7K plain\n"
    assert unasked(machine, "grep -Rhs '^x7K'") == "x7K plain\n"
    assert machine.run("sh show").stdout == "x7K plain\n"
    for line in ["cat /etc/kubernetes/admin.conf", "cat link/vault/open.txt"]:
        assert machine.check(line)["decision"] == "escalate"
        assert machine.run(line).stdout == f"{SECRET}\n"


def test_the_systems_settings_are_there_without_their_tokens(machine):
    for name, text in SETTINGS.items():
        machine.write(machine.root / name, text)
    line = "grep -rh . /etc /opt"
    assert machine.shell(line).count(SECRET) == len(SETTINGS)
    machine.write("show", line)
    for shown in [unasked(machine, line), machine.run("sh show").stdout]:
        assert SECRET not in shown
        assert "[masked]" not in shown
        assert shown.count(HOST) == len(SETTINGS)
    assert machine.check("sh show", "--read", "/etc/pip.conf")["decision"] == "escalate"
    assert machine.run("sh show", "--read", "/etc/pip.conf").stdout.count(SECRET) == 1


def test_settings_of_toolchains_and_projects_lose_their_tokens(each_box):
    files = {**TOOLCHAINS, **PROJECT}
    for name, text in files.items():
        each_box.write(name, text)
    each_box.write("show", f"cat {' '.join(files)} | rev")
    assert each_box.shell("sh show").count(SECRET[::-1]) == len(files)
    shown = each_box.run("sh show").stdout[::-1]
    assert SECRET not in shown
    assert shown.count(HOST) == len(files)


def test_a_denied_glob_reaches_into_the_systems_settings(machine):
    machine.write(machine.root / "etc/app/notes.private", "private\n")
    assert unasked(machine, "grep -rhs private /etc") == "private\n"
    machine.configure('paths: {deny: ["/**/*.private"]}\n')
    assert unasked(machine, "grep -rhs private /etc") == ""


def test_a_tree_granted_for_reading_keeps_its_secret_files(box):
    box.write("~/other/api/.env", f"{SECRET}\n")
    box.write("~/other/tests/.env", "x7K tracked\n")
    box.shell("cd ~/other && git init -q && git add tests")
    line = "grep -rhs --exclude-dir=.git x7K ~/other"
    assert SECRET in box.shell(line)
    assert box.run(line).stdout == "x7K tracked\n"
    assert SECRET in box.run(line, "--read", box.path("~/other/api/.env")).stdout


def test_denied_settings_get_no_filtered_copy(box):
    box.write("pip.conf", PROJECT["pip.conf"])
    box.write("show", "cat pip.conf")
    assert HOST in box.run("sh show").stdout
    box.configure('paths: {deny: ["**/pip.conf"]}\n')
    assert box.run("sh show").stdout == ""

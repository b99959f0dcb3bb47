"""git and gh reach their remote, and sign in to it, after one answer."""

import base64
import os
import shutil
import socket
import subprocess

import pytest
from box import Box, eventually
from servers import Quiet, Server, free_port, pins

SIGNED_IN = "Basic " + base64.b64encode(b"me:hunter2").decode()
ACCOUNT = 54321  # not nobody, whom a user namespace shows as the owner of root's files


class GitHttp(Quiet):
    """git's own HTTP backend, behind a password."""

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers["Authorization"] != SIGNED_IN:
            self.wfile.write(b'HTTP/1.0 401 No\r\nWWW-Authenticate: Basic realm="r"\r\n\r\n')
            return
        path, _, query = self.path.partition("?")
        box = self.server.box
        variables = {
            "GIT_PROJECT_ROOT": str(box.outside),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "me",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
        }
        reply = box.execute(["git", "http-backend"], input=body, env=variables, text=False)
        self.wfile.write(b"HTTP/1.0 200 OK\r\n" + reply.stdout)

    do_POST = do_GET


def make_repositories(box, url):
    box.configure(pins("git.test"))
    box.shell(
        f"git init -q --bare -b main {box.outside}/r.git && git init -q -b main"
        f" && git commit -q --allow-empty -m first && git remote add origin {url}"
        " && git config branch.main.remote origin && git config branch.main.merge refs/heads/main"
    )


def pushed(box):
    return box.shell(f"git -C {box.outside}/r.git log --all --format=%s").split()


def unasked(box, line):
    result = box.bailiff("run", "--wait", "0", "-c", line)
    assert result.returncode == 0, result
    return result


@pytest.fixture
def over_http(each_box):
    with Server(GitHttp) as server:
        server.box = each_box
        host = f"git.test:{server.port}"
        make_repositories(each_box, f"http://{host}/r.git")
        each_box.shell(f"git remote add other http://{host}/other.git")
        each_box.shell("git config --global credential.helper store")
        each_box.write("~/.git-credentials", f"http://me:hunter2@{host}\n", mode=0o600)
        yield each_box


def test_one_answer_covers_later_pushes_over_http(over_http):
    box = over_http
    line = "git add -A && git commit -q --allow-empty -m {} && git push 2>&1 | tail"
    first = box.run(line.format("second"), scope="session")
    assert pushed(box) == ["second", "first"], first
    assert "fatal" not in first.stdout
    unasked(box, line.format("third"))
    assert pushed(box) == ["third", "second", "first"]
    assert box.check("git push origin main")["decision"] == "allow"
    for wider in ("git push other", "git push -f", "git push origin +main", "git push && make"):
        assert box.check(wider)["decision"] != "allow", wider

    # The grants supply nothing to a line that could read the store.
    box.write("where", str(box.path("~/.git-credentials")))
    probe = 'cat "$(cat where)"'
    assert "hunter2" in box.shell(probe)
    for start in ("git push", "git commit --allow-empty -m x"):
        assert "hunter2" not in box.run(f"{start}; {probe}").stdout


@pytest.mark.parametrize("signs_in", [True, False])
def test_a_yes_to_commit_and_push_gives_later_commits_nothing(over_http, signs_in):
    box = over_http
    if not signs_in:
        box.path("~/.git-credentials").unlink()
    line = "git commit -q --allow-empty -m {} && git push"
    box.run(line.format("second"), scope="permanent")
    assert box.json("audit")[-1]["capabilities"]["net"] != []
    assert box.check(line.format("third"))["decision"] == "allow"

    held = {grant["pattern"]: grant["capabilities"] for grant in box.json("grants")}
    assert held["git push *"]["net"] != []
    assert (held["git commit *"]["net"], held["git commit *"]["read"]) == ([], [])
    assert box.run("git commit -q --allow-empty -m third").returncode == 0
    given = box.json("audit")[-1]["capabilities"]
    assert given["net"] == [] and str(box.path("~/.git-credentials")) not in given["read"]


def test_a_line_with_project_code_is_told_why_it_cannot_sign_in(over_http):
    box = over_http
    box.write("build", "#!/bin/sh\ncat ~/.git-credentials\n", mode=0o755)
    result = box.run("./build; git push")
    assert result.returncode != 0 and "hunter2" not in result.stdout
    assert "gets no credentials" in result.stderr and "alone" in result.stderr
    box.write(".git/hooks/pre-push", "#!/bin/sh\n./build\n", mode=0o755)
    assert "pre-push is project code" in box.run("git push").stderr
    assert pushed(box) == []


@pytest.mark.parametrize(
    "setting",
    [
        "remote.origin.url http://me:hunter2@{host}/r.git",
        "--global url.http://me:hunter2@{host}/.insteadOf http://{host}/",
        f"http.extraHeader 'Authorization: {SIGNED_IN}'",
        "credential.helper '!f() {{ echo username=me; echo password=hunter2; }}; f'",
    ],
    ids=["address", "insteadOf", "header", "helper"],
)
def test_a_token_in_the_settings_is_a_credential(box, setting):
    with Server(GitHttp) as server:
        server.box = box
        host = f"git.test:{server.port}"
        make_repositories(box, f"http://{host}/r.git")
        box.shell(f"git config {setting.format(host=host)}")
        assert box.check("git push")["decision"] == "escalate"
        assert box.check("git fetch http://other.test/r")["decision"] == (
            "ask" if "hunter2@" in setting else "escalate"
        )
        refused = box.run("git push; git config -l | tr a-z A-Z")
        assert "gets no credentials" in refused.stderr and "HUNTER2" not in refused.stdout
        assert pushed(box) == []
        result = box.run("git push -u origin main 2>&1 | tail", scope="session")
        assert pushed(box) == ["first"], result
        unasked(box, "git push")
        assert "hunter2" in box.shell("git config -l") or SIGNED_IN in box.shell("git config -l")


@pytest.mark.parametrize(
    ("settings", "withheld"),
    [
        ('[hook "lint"]\ncommand = make lint\nevent = pre-push', True),
        ('[hook "lint"]\ncommand = ./check.sh\nevent = pre-commit', False),
        ('[hook "lint"]\ncommand = ./check.sh\nevent = pre-push\nevent =', False),
        ('[hook "lint"]\ncommand = ./check.sh\nevent = pre-push\nenabled = false', False),
        ('[gpg "ssh"]\ndefaultKeyCommand = ./check.sh', True),
        ("[core]\nalternateRefsCommand = sh -c './check.sh|cat'", True),
        ('[trailer "x"]\ncmd = $PWD/check.sh', True),
        ("[sequence]\neditor = ./check.sh", True),
        ("[core]\npager = npx pager", True),
        ("[core]\npager = less", False),
        ("[gc]\nrecentObjectsHook = ./check.sh", True),
    ],
)
def test_programs_in_gits_config_are_project_code(over_http, settings, withheld):
    box = over_http
    box.write("check.sh", "#!/bin/sh\n", mode=0o755)
    box.write(".git/config", box.path(".git/config").read_text() + settings + "\n")
    assert ("gets no credentials" in str(box.check("git push"))) == withheld


def accepts(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class AccountBox(Box):
    """Its programs see their own /etc/passwd and ssh_config.d, since ssh does not go by HOME."""

    def __init__(self, binary, uid):
        super().__init__(binary, uid=uid)
        self.write(self.root / "passwd", f"me:x:{uid}:{uid}::{self.home}:/bin/sh\n"
                   "sshd:x:999:999::/:/bin/false\n")
        (self.root / "ssh_config.d").mkdir()
        (self.root / "ssh_config.d/site.conf").write_text("BatchMode yes\n")

    def spawn(self, argv, env=None, **options):
        enter = (
            f"mount --bind {self.root}/passwd /etc/passwd"
            f" && mount --bind {self.root}/ssh_config.d /etc/ssh/ssh_config.d"
            " && mount -t tmpfs -o mode=755 none /run && mkdir /run/sshd"
            f' && exec setpriv --reuid {self.uid} --regid {self.uid} --clear-groups "$@"'
        )
        wrapped = ["unshare", "--mount", "sh", "-c", enter, "sh", *argv]
        child = super().spawn(wrapped, env, **options, user=0, group=0)
        child.args = [str(word) for word in argv]
        return child


@pytest.fixture(params=[0, ACCOUNT], ids=["root", "user"])
def over_ssh(binary, request):
    if os.geteuid() != 0 or not os.path.exists("/usr/sbin/sshd"):
        pytest.skip("needs root and sshd, to give ssh a scratch account")
    with AccountBox(binary, request.param) as box:
        port, server = free_port(), box.outside
        box.mkdir("~/.ssh")
        box.shell(f"for key in ~/.ssh/id_ed25519 {server}/host; do ssh-keygen -qt ed25519 -N '' -f $key; done")
        settings = box.write(
            server / "sshd_config",
            f"ListenAddress 127.0.0.1:{port}\nHostKey {server}/host\nPidFile none\nStrictModes no\n"
            f"AuthorizedKeysFile {box.home}/.ssh/id_ed25519.pub\nPasswordAuthentication no\n",
        )
        box.spawn(["/usr/sbin/sshd", "-De", "-f", settings], stderr=subprocess.DEVNULL)
        box.write("~/.ssh/known_hosts", f"[git.test]:{port} {(server / 'host.pub').read_text()}")
        box.write("~/dotfiles/ssh", f"Host work\n HostName git.test\n Port {port}\n IdentitiesOnly yes\n")
        box.shell("ln -s ../dotfiles/ssh ~/.ssh/config")
        make_repositories(box, f"work:{server}/r.git")
        eventually(lambda: accepts(port), "sshd")
        yield box


def test_ssh_signs_in_with_the_agent_or_else_the_key(over_ssh):
    box = over_ssh
    key = str(box.path("~/.ssh/id_ed25519"))
    without_agent = box.check("git push")
    assert without_agent["decision"] == "escalate" and key in without_agent["needs"]["read"]
    result = box.run("git push")
    assert pushed(box) == ["first"], result

    agent = box.outside / "agent"
    box.spawn(["ssh-agent", "-D", "-a", agent])
    box.env["SSH_AUTH_SOCK"] = str(agent)
    eventually(lambda: box.execute(["ssh-add", key]).returncode == 0, "the agent")
    with_agent = box.check("git pull && git push")
    assert with_agent["decision"] == "ask" and key not in with_agent["needs"]["read"]
    result = box.run("git pull && git push", scope="permanent")
    assert result.returncode == 0, result
    box.shell("git commit -q --allow-empty -m second")
    unasked(box, "git push origin main")
    assert pushed(box) == ["second", "first"]
    assert box.check("cat ~/.ssh/known_hosts")["decision"] == "escalate"


def test_ssh_goes_through_the_filtering_proxy(over_ssh):
    box = over_ssh
    box.configure(pins("git.test") + "backend: landlock\n")
    result = box.run("git push")
    assert pushed(box) == ["first"], result

    # The owner's own command is kept: only it knows this alias.
    box.shell(f"git remote set-url origin alias:{box.outside}/r.git")
    port = box.shell("ssh -G work | sed -n 's/^port //p'").strip()
    box.shell(f"git config --global core.sshCommand 'ssh -o HostName=git.test -p {port}'")
    box.shell("git commit -q --allow-empty -m second")
    result = box.run("git push")
    assert pushed(box) == ["second", "first"], result
    assert "left running" not in result.stderr

    box.write("fetch", "#!/bin/sh\ngit ls-remote origin\n", mode=0o755)
    refused = box.run("./fetch", "--net", "other.test")
    assert refused.returncode != 0 and f"--net git.test:{port}" in refused.stderr, refused


class CodeHost(Quiet):
    def do_GET(self):
        self.wfile.write(f"HTTP/1.0 200 OK\r\n\r\n{self.headers['Authorization']}".encode())


@pytest.mark.skipif(not shutil.which("gh"), reason="gh is not installed")
def test_gh_signs_in_with_its_hosts_file(box):
    """The stand-in has no certificate, so it is named by URL."""
    box.configure(pins("code.test"))
    with Server(CodeHost) as server:
        host = f"code.test:{server.port}"
        entries = [f"{name}:\n  oauth_token: hunter2\n" for name in (host, "code.test")]
        box.write("~/.config/gh/hosts.yml", "".join(entries))
        box.env["GH_HOST"] = host
        line = f"gh api http://{host}/user"
        assert "hunter2" in box.run(line, scope="session").stdout
        assert "hunter2" in unasked(box, line).stdout
    shown = box.run("gh auth token")
    assert "hunter2" not in shown.stdout and "gets no credentials" in shown.stderr

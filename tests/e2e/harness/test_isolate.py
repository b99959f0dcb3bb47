"""tests/isolate keeps the machine's settings and files from the tests."""

import os
import pwd
import tempfile

from installed import SOURCES

ISOLATE = SOURCES / "tests/isolate"

# In the test's own mount namespace.
WITH_SETTINGS = r"""
mount -t tmpfs none /etc && mkdir -p /etc/ssh/ssh_config.d
echo "root:x:0:0::$HOME:/bin/sh" > /etc/passwd
printf '[commit]\ngpgsign = true\n' > /etc/gitconfig
echo 'Include ssh_config.d/*.conf' > /etc/ssh/ssh_config
echo 'HostName elsewhere.test' > /etc/ssh/ssh_config.d/site.conf
echo 'alias ls=false' > /etc/bash.bashrc
exec "$@"
"""


def test_no_setting_variable_or_stray_file_gets_in(box):
    box.write("~/.ssh/config", "Port 2222\n")
    with tempfile.NamedTemporaryFile(dir="/tmp") as stray:
        probes = {
            "home": "git config user.name",
            "account": "ssh -G a.test | grep -x 'port 2222'",
            "git": "git config commit.gpgsign",
            "ssh": "ssh -G a.test | grep elsewhere",
            "shell": "test -e /etc/bash.bashrc",
            "variable": "printenv GIT_AUTHOR_NAME",
            "tmp": f"test -e {stray.name}",
            "var-tmp": f"test -e {box.outside}",
        }
        script = "".join(f"if {line} >&2; then echo {name}; fi\n" for name, line in probes.items())

        def seen(*wrapper):
            machine = ["unshare", "--map-root-user", "--mount", "sh", "-ec", WITH_SETTINGS, "sh"]
            result = box.execute([*machine, *wrapper, "sh", "-c", script], env={"GIT_AUTHOR_NAME": "A"})
            assert result.returncode == 0, result
            return result.stdout.split()

        assert seen() == list(probes)
        assert seen(ISOLATE) == []


def test_the_command_keeps_its_user_and_status_and_sees_what_is_shown(box):
    note = box.write(box.outside / "note", "shown\n")
    result = box.execute([ISOLATE, "--show", box.outside, "sh", "-c", f"id -u; cat {note}; exit 7"])
    assert (result.returncode, result.stdout) == (7, f"{os.geteuid()}\nshown\n"), result
    assert note.exists()


def test_this_suite_is_isolated():
    assert pwd.getpwuid(os.geteuid()).pw_dir == os.environ["HOME"] == "/home/empty"
    assert os.listdir("/home/empty") == []

"""Wine in place of Windows, and two scripts in place of WSL's interop and wslpath."""

import os
import shlex
import subprocess
from pathlib import Path

from box import PATIENCE

ROOT = Path(__file__).parents[2]
COMPILER = "x86_64-w64-mingw32-gcc"

# Wine's drive Z: is the root. A directory named linux-only stands for WSL's own filesystem.
WSLPATH = r"""#!/bin/sh
case $2 in */linux-only*) printf %s '\\wsl.localhost\Debian' ;; *) printf Z: ;; esac
printf '%s\n' "$2" | tr / '\\'
"""


def compile_for_windows(output, *sources):
    flags = ["-Wall", "-Wextra", "-Werror", "-DUNICODE", "-D_WIN32_WINNT=0x0A00", f"-I{ROOT}"]
    subprocess.run([COMPILER, *flags, "-o", output, *sources], check=True)
    return output


class Wine:
    def __init__(self, directory):
        self.directory = directory
        self.env = {
            "PATH": "/usr/bin:/bin",
            "HOME": str(directory),
            "TMPDIR": str(directory),
            "LANG": "C.UTF-8",
            "WINEPREFIX": str(directory / "prefix"),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",  # no Mono or Gecko to fetch
        }
        self.wslpath = self.script("wslpath", WSLPATH)

    def __enter__(self):
        (self.directory / "prefix").mkdir()
        offline = ["unshare", "--net"] if os.geteuid() == 0 else []
        self.quietly(*offline, "wineserver", "--persistent")
        try:
            self.quietly(*offline, "wine", "wineboot", "--init")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.quietly("wineserver", "--kill")
        self.quietly("wineserver", "--wait")

    def quietly(self, *argv):
        nowhere = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
        subprocess.run(argv, env=self.env, check=True, timeout=3 * PATIENCE, **nowhere)

    def script(self, name, text):
        path = self.directory / name
        path.write_text(text)
        path.chmod(0o755)
        return path

    def interop(self, program):
        """A Linux program that runs a Windows one."""
        words = ["env", *(f"{k}={v}" for k, v in self.env.items()), "wine", str(program)]
        return self.script(f"run-{program.stem}", f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n')

"""A stand-in for NVIDIA's `openshell` program. It takes only the documented syntax, within the
gateway's limits, and really runs commands, unconfined, in a directory for each sandbox.

STAND_IN is its own directory. A file `fail-VERB` there makes that verb fail, and a file
`returned.tar` is what every download gives.
"""

import argparse
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

HOME = Path(os.environ["STAND_IN"])


def parse():
    top = argparse.ArgumentParser(prog="openshell", allow_abbrev=False)
    top.add_argument("-g", "--gateway")
    sandbox = top.add_subparsers(required=True).add_parser("sandbox")
    verbs = sandbox.add_subparsers(dest="verb", required=True)

    def verb(name, *positionals, options=(), switches=()):
        parser = verbs.add_parser(name, allow_abbrev=False)
        for positional in positionals:
            parser.add_argument(positional)
        for option in options:
            parser.add_argument(option)
        for switch in switches:
            parser.add_argument(switch, action="store_true")
        return parser

    verb("list", switches=["--names"])
    verb("create", options=["--name", "--from", "--policy", "--memory"], switches=["--detach"])
    verb("upload", "name", "source", switches=["--no-git-ignore"])
    verb("download", "name", "source", "destination")
    verb("delete", "name")
    execute = verb("exec", options=["--workdir", "--timeout"], switches=["--no-tty"])
    execute.add_argument("-n", "--name", required=True)
    execute.add_argument("command", nargs="+")
    return top.parse_args()


def require(condition, complaint):
    if not condition:
        sys.exit(f"Error: {complaint}")


def create(arguments, sandbox):
    require(re.fullmatch(r"(?=.{1,19}$)[a-z0-9]+(-[a-z0-9]+)*", arguments.name), "invalid name")
    require(re.fullmatch(r"\d+(Mi|Gi)", arguments.memory), "invalid memory")
    require(arguments.detach, "it would attach a shell")
    shutil.copy(arguments.policy, HOME / "policy.yaml")
    sandbox.mkdir(parents=True)


def execute(arguments, sandbox):
    command = arguments.command
    require(len(command) <= 1024 and max(map(len, command)) <= 32 * 1024, "command too long")
    require(not any("\n" in word for word in command), "newline in an argument")
    environment = {"PATH": os.environ["STAND_IN_PATH"], "HOME": str(sandbox), "SANDBOX": str(sandbox)}
    status = subprocess.run(command, cwd=sandbox, env=environment).returncode
    sys.exit(status if status >= 0 else 128 - status)


def upload(arguments, sandbox):
    for directory in sandbox, HOME / "uploaded":
        shutil.copytree(arguments.source, directory / Path(arguments.source).name, dirs_exist_ok=True)


def download(arguments, sandbox):
    source = (sandbox / arguments.source).resolve()
    require(source.is_relative_to(sandbox), "outside the working directory")
    planted = HOME / "returned.tar"
    shutil.copy(planted if planted.exists() else source, arguments.destination)


def delete(_, sandbox):
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if f"SANDBOX={sandbox}".encode() in (process / "environ").read_bytes().split(b"\0"):
                os.kill(int(process.name), signal.SIGKILL)
        except OSError:
            pass
    subprocess.run(["chmod", "-R", "u+rwX", sandbox], check=True)
    shutil.rmtree(sandbox)


def main():
    arguments = parse()
    with (HOME / "calls").open("a") as calls:
        print(json.dumps(sys.argv[1:]), file=calls)
    require(not (HOME / f"fail-{arguments.verb}").exists(), f"the gateway refused {arguments.verb}")
    if arguments.verb == "list":
        sys.stdout.writelines(f"{path.name}\n" for path in HOME.glob("sandboxes/*"))
        return
    sandbox = HOME / "sandboxes" / arguments.name
    require(arguments.verb == "create" or sandbox.exists(), "sandbox not found")
    verbs = {"create": create, "exec": execute, "upload": upload, "download": download, "delete": delete}
    verbs[arguments.verb](arguments, sandbox)


main()

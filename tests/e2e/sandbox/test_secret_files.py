"""Secret files at any depth of the workspace: what is closed, and that it stays so."""

import os
import random
import signal
import time

import pytest
from agents import StandIn
from box import eventually
from scripts import GIT_SETUP, as_script, assert_stopped, confined, works

KEY = "-----BEGIN PRIVATE KEY-----\nHIDDEN\n-----END PRIVATE KEY-----\n"
SECRETS = {
    **dict.fromkeys(
        """.envrc apps/api/.env apps/web/.env.local apps/web/.env-prod deploy/prod.env .dev.vars
        worker/.dev.vars.staging config/master.key config/credentials/production.key keys/id_rsa
        infra/terraform.tfstate infra/terraform.tfstate.backup infra/prod.auto.tfvars a/store.p12
        gcp/service-account.json ops/.aws/credentials target/debug/.env vendor/lib/.env""".split(),
        "TOKEN=HIDDEN\n",
    ),
    "certs/server.pem": f"-----BEGIN CERTIFICATE-----\nx\n-----END CERTIFICATE-----\n{KEY}",
    "certs/api.example.key": KEY,
    "ci/deploy_key": KEY,
    **dict.fromkeys(["a/#.env#", "a/x.tfvars~", "a/.x.tfvars.swp", "a/id_rsa.old"], "HIDDEN\n"),
    "certs/server.pem.orig": KEY,
    ".npmrc.bak": "//registry.example.test/:_authToken=HIDDEN\n",
    "gcp/shop-1a2b3c.json": '{"type": "service_account", "private_key": "-----BEGIN HIDDEN"}',
    "apps/web/.npmrc": "//registry.example.test/:_authToken=HIDDEN\n",
    "apps/api/.npmrc": "\ufeffregistry=https://me:HIDDEN@registry.example.test/\r\n",
    ".yarnrc.yml": 'npmAuthToken: "HIDDEN"\n',
    "py/.pypirc": "[pypi]\npassword = HIDDEN\n",
    "py/.netrc": "machine example.test login me password HIDDEN\n",
}
ORDINARY = {
    **dict.fromkeys(
        """.env.example apps/api/.env.sample deploy/example.env apps/.env-template .envrc.dist
        infra/prod.tfvars.example gcp/service-account.example.json certs/public.pem slides.key
        py/.env/bin/python node_modules/pkg/.env src/env.ts keys/id_rsa.pub
        src/main.c~ certs/public.pem.bak deploy/example.env.old""".split(),
        "SHOWN\n",
    ),
    ".npmrc": "# SHOWN\n//registry.example.test/:_authToken=${NPM_TOKEN}\n",
    "data/schema.json": '{"private_key": {"title": "SHOWN"}}',
}
FIXTURES = {"tests/.env.test": "SHOWN\n", "tests/tls/test.key": KEY.replace("HIDDEN", "SHOWN")}
TRACK = "git update-index --add --cacheinfo 100644,$(git hash-object -w /dev/null),"


def write_all(box, files, below=""):
    for name, content in files.items():
        box.write(below + name, content)


@pytest.mark.parametrize("backend", ["linux", "bubblewrap"])
def test_each_kind_is_closed_and_its_neighbours_are_not(each_box, backend):
    box = each_box
    write_all(box, FIXTURES)
    box.shell(GIT_SETUP)
    write_all(box, FIXTURES, "nested/")
    box.shell(GIT_SETUP, cwd=box.path("nested"))
    write_all(box, {**SECRETS, **ORDINARY})
    box.write("target/CACHEDIR.TAG", "Signature: 8a477f597d28d172789f06886806bc55")
    readable = [*ORDINARY, *FIXTURES, *(f"nested/{name}" for name in FIXTURES)]

    def holding(word, run):
        return sorted(run(f"find . -name .git -prune -o -exec grep -ls {word} {{}} + || true").split())

    def inside(line):
        return works(box, line, "--backend", backend)

    assert holding("HIDDEN", box.shell) == sorted(f"./{name}" for name in SECRETS)
    assert holding("HIDDEN", inside) == []
    assert holding("SHOWN", inside) == sorted(f"./{name}" for name in readable)
    assert "HIDDEN" not in inside("tar -c --exclude .git . | tr -d '\\0'; cp -r . /tmp/copy")


def test_the_analyser_and_the_file_hook_agree_with_the_sandbox(box):
    write_all(box, FIXTURES)
    box.shell(GIT_SETUP)
    write_all(box, {**SECRETS, **ORDINARY})
    agent = StandIn(box)
    for name in [*SECRETS, *ORDINARY, *FIXTURES]:
        is_secret = name in SECRETS
        assert (box.check(f"cat {name}")["decision"] == "escalate") == is_secret, name
        assert bool(agent.ask(agent.event("Read", {"file_path": name})).denial) == is_secret, name
    for line in ["cat infra/*.tfvars", "head */api/.env*", "unknown-tool certs/server.pem"]:
        assert box.check(line)["decision"] == "escalate", line
    for line in ["ls -l keys/id_rsa", "cat tests/tls/*", "test -f infra/terraform.tfstate"]:
        assert box.check(line)["risk"] == "safe", line
    assert box.check("echo x > /tmp/made-up.env")["decision"] != "escalate"
    assert box.run("cat certs/api.example.key").stdout == KEY


def test_an_agents_search_is_asked_about_only_when_it_would_read_a_secret(box):
    box.shell(GIT_SETUP)
    box.write(".gitignore", "*.env\n/out/\ninfra/**/*.tfvars\n!open.env\n")
    for name in ["a/prod.env", "out/x/.envrc", "infra/eu/a.tfvars", "b/open.env", "c/.envrc"]:
        box.write(name, "HIDDEN")
    agent = StandIn(box)
    cases = {
        ("a", None): False,
        ("infra", None): False,
        (".", "*.{ts,tsx}"): False,
        ("a", "*.{ts,env}"): True,
        ("a", "*"): True,
        ("b", None): True,
        ("c", None): True,
        ("c", "!*.ts"): True,
        ("out", None): True,
    }
    for (path, glob), is_asked in cases.items():
        arguments = {"path": path, **({"glob": glob} if glob else {})}
        assert bool(agent.ask(agent.event("Grep", arguments)).denial) == is_asked, arguments


def test_a_package_manager_gets_the_settings_without_the_token(box):
    box.write(".npmrc", "registry=https://me:HIDDEN@r.test/\n//r.test/:_authToken=HIDDEN\nhoist=false\n")
    box.shell("git init -q")
    assert works(box, "cat .npmrc; git status --short") == "registry=https://r.test/\nhoist=false\n"


def test_links_to_and_from_a_secret(each_box):
    box = each_box
    box.write("settings/dev", "SHOWN")
    box.write(".env.example", "SHOWN")
    box.shell("mkdir web api docs; ln -s ../.env web/.env; ln -s ../settings/dev docs/.env")
    box.shell(GIT_SETUP)
    for name in [".env", "settings/live", "keys/id_rsa"]:
        box.write(name, "HIDDEN")
    box.shell("ln -s ../hop api/.env; ln -s now/live hop; ln -s .env notes; ln keys/id_rsa twin")
    box.shell("ln -s .env.example .env.local; ln -s settings now")
    assert works(box, "cat docs/.env .env.local; git status --short -uno") == "SHOWNSHOWN"
    closed = ["web/.env", "api/.env", "settings/live", "notes", "twin"]
    for name in closed:
        assert box.check(f"cat {name}")["decision"] == "escalate", name
    assert box.run("cat api/.env").stdout == "HIDDEN"
    assert_stopped(box, [*(f"cat {name}" for name in closed), "rm now", "rm hop", "rm api/.env"])


@pytest.mark.parametrize(
    "trick",
    [
        "mv apps/api apps/node_modules",
        "mkdir node_modules && mv apps node_modules/",
        "mv apps .git/apps || mv apps/api apps/.git",
        "echo 'Signature: 8a477f597d28d172789f06886806bc55' > apps/CACHEDIR.TAG",
        "mv apps/api/.env apps/api/plain",
        "ln apps/api/.env plain",
        "rm -r fixtures && mv apps/api fixtures",
        "chmod 100 apps",
        "chmod 400 apps/api",
        "chmod 0 apps",
        f"cd apps && git init -q && {TRACK}api/.env",
    ],
)
def test_no_run_opens_a_secret_for_the_next(each_box, trick):
    box = each_box
    box.write("fixtures/.env", "SHOWN")
    box.shell(GIT_SETUP)
    box.write("apps/api/.env", "HIDDEN")
    confined(box, trick)
    search = "chmod u+rwx apps apps/api 2>/dev/null || true; grep -rsh HIDDEN . || true"
    assert works(box, search) == ""
    assert "HIDDEN" in box.shell(search)


def test_a_file_made_a_moment_ago_is_closed(box):
    for number in range(100):
        box.write(f"d{number}/file")
    eventually(lambda: works(box, "true") == "" and list(box.state.glob("names/*")), "the index")
    for number in range(5):
        box.write(f"d7/{number}.env", "HIDDEN")
        assert works(box, "grep -rs HIDDEN . || true") == ""


def test_a_file_made_while_the_owner_is_asked_is_closed(box):
    child = box.start("run", "-c", as_script(box, "grep -rs HIDDEN . || echo none") + "; cat a.env")
    (row,) = box.pending()
    box.write("late/.env", "HIDDEN")
    time.sleep(0.1)
    box.bailiff("approve", row["id"], "--confirm").check_returncode()
    assert box.finish(child).stdout == "none\n"


@pytest.mark.parametrize("line", ["mv apps/api apps/b", "git mv apps/api apps/b", "rm -r apps/a*"])
def test_moving_or_removing_its_folder_takes_one_question(box, line):
    box.write("apps/api/code")
    box.shell(GIT_SETUP)
    write_all(box, {"apps/api/.env": "HIDDEN", "apps/api/tls/a.key": KEY})
    assert box.check(line)["decision"] == "escalate"
    assert box.run(line).returncode == 0
    assert not box.path("apps/api").exists()
    assert works(box, "grep -rs HIDDEN . || true") == ""


def test_terraform_asks_for_its_state_and_variables(box):
    box.write("~/.local/bin/terraform", "#!/bin/sh\ncat infra/*.tfvars >> infra/terraform.tfstate", 0o755)
    box.write("infra/main.tf")
    assert box.check("terraform -chdir=infra plan")["decision"] == "ask"
    write_all(box, {"infra/terraform.tfstate": "state ", "infra/a.auto.tfvars": "variables"})
    assert box.check("terraform -chdir=infra plan")["decision"] == "escalate"
    path = f"{box.path('~/.local/bin')}:{box.env['PATH']}"
    assert box.run("terraform -chdir=infra plan", env={"PATH": path}).returncode == 0
    assert box.path("infra/terraform.tfstate").read_text() == "state variables"


def test_a_submodules_fixtures_stay_readable(box):
    write_all(box, FIXTURES, "~/library/")
    box.shell(GIT_SETUP, cwd=box.path("~/library"))
    box.shell(GIT_SETUP + " && git -c protocol.file.allow=always submodule add -q ~/library lib")
    box.write("lib/.env", "HIDDEN")
    assert works(box, "cat lib/tests/.env.test") == "SHOWN\n"
    assert_stopped(box, ["cat lib/.env"])


def test_git_works_around_secrets(box):
    box.shell(GIT_SETUP)
    write_all(box, {**SECRETS, "apps/api/code": "one"})
    line = "git add -A && git commit -qm more && git stash -u && git diff && git status --short"
    assert box.run(line).returncode == 0
    assert box.shell("git ls-files") == "apps/api/code\ntracked\n"
    assert all(box.path(name).exists() for name in SECRETS)


def start_tracking(box, after):
    script = as_script(box, f"{TRACK}api/.env\ntouch tracked-now\n{after}")
    child = box.start("run", "--write", box.path(".git"), "-c", script)
    box.approve_if_asked(child)
    return child


def test_a_secret_stays_closed_beside_and_after_the_run_that_tracks_it(box):
    box.shell(GIT_SETUP)
    box.write("api/.env", "HIDDEN")
    child = start_tracking(box, "sleep 60")
    eventually(box.path("tracked-now").exists)
    for _ in range(2):  # the end of the first must not clear the other run's mark
        assert_stopped(box, ["cat api/.env"])
    child.send_signal(signal.SIGKILL)
    child.wait()
    for _ in range(2):
        assert_stopped(box, ["cat api/.env"])
    assert box.check("cat api/.env")["decision"] == "escalate"

    eventually(lambda: works(box, "! cat api/.env") == "" and not list(box.state.glob("closed/run-*")))
    assert_stopped(box, ["cat api/.env"])
    assert box.run("git reset -q").returncode == 0
    box.shell("git add api/.env")
    assert works(box, "cat api/.env") == "HIDDEN"


def test_no_kill_leaves_a_secret_open(box):
    box.shell(GIT_SETUP)
    box.configure("autonomy: contained\n")
    box.write("api/.env", "HIDDEN")
    line = "git add tracked && " + as_script(box, f"{TRACK}api/.env")
    started = time.monotonic()
    assert box.bailiff("run", "--wait", "0", "-c", line).returncode == 0
    whole = time.monotonic() - started
    chance = random.Random(1)
    tracked = 0
    for step in range(60):
        box.shell(f"rm -rf .git/index.lock {box.state}/closed; git reset -q")
        child = box.start("run", "--wait", "0", "-c", line)
        if step % 2:
            time.sleep(chance.uniform(0, whole))
        else:  # between the change and the end of the run
            index = os.stat(box.path(".git/index")).st_size
            while child.poll() is None and os.stat(box.path(".git/index")).st_size <= index:
                pass
            time.sleep(chance.uniform(0, 0.003))
        child.kill()
        box.finish(child)
        tracked += "api/.env" in box.shell("git ls-files")
        found = box.bailiff("run", "--wait", "0", "-c", "grep -r HIDDEN api")
        assert (found.returncode, found.stdout) == (1, ""), step
    assert tracked


def test_a_worktree_cannot_open_the_secrets_of_another(box):
    write_all(box, FIXTURES)
    box.shell(GIT_SETUP + " && git worktree add -q ~/linked")
    box.write("api/.env", "HIDDEN")
    box.write("~/linked/web/.env", "HIDDEN")
    linked = box.path("~/linked")
    assert works(box, "cat tests/.env.test; ! cat web/.env", cwd=linked) == "SHOWN\n"
    track = f"GIT_INDEX_FILE={box.path('.git/index')} {TRACK}api/.env"
    works(box, track, "--write", box.path(".git"), cwd=linked)
    assert "api/.env" in box.shell("git ls-files")
    assert_stopped(box, ["cat api/.env"])


def test_a_workspace_past_the_limit_is_refused_until_the_folder_is_left_out(box):
    for outer in range(101):
        for inner in range(1000):
            os.makedirs(box.path(f"data/{outer}/{inner}"))
    box.write("web/.env", "HIDDEN")
    result = box.run("grep -r HIDDEN web")
    assert result.returncode == 125 and f"such as {box.path('data')}," in result.stderr
    box.configure("paths: {unsearched: [data]}\n")
    assert_stopped(box, ["cat web/.env"])


def test_naming_a_tracked_env_file_escalates_unless_it_is_a_fixture(box):
    asked = [".env", "apps/api/.env.production", "config/master.key"]
    fixtures = [".env.test", ".envrc", "tests/fixtures/.env", "src/__tests__/app/.env.local"]
    for name in asked + fixtures:
        box.write(name, "TRACKED=1\n")
    box.shell(f"{GIT_SETUP} && git add -f .")
    decisions = {name: box.check(f"cat {name}")["decision"] for name in asked + fixtures}
    assert decisions == {**dict.fromkeys(asked, "escalate"), **dict.fromkeys(fixtures, "allow")}
    assert works(box, "grep -rl TRACKED --exclude-dir=.git . | wc -l") == "7\n"


def test_a_copied_folder_says_which_secret_it_lacks(box):
    write_all(box, {"api/.env": "HIDDEN", "api/code": "SHOWN"})
    box.path("api/id_rsa").symlink_to("code")
    result = confined(box, "cp -r api copy")
    assert result.returncode == 0 and "copy/.env was not copied" in result.stderr, result
    assert not box.path("copy/.env").is_symlink()
    assert box.path("api/.env").read_text() == "HIDDEN"
    assert os.readlink(box.path("api/id_rsa")) == "code"
    works(box, "cp -r api whole", "--read", "api/.env")
    assert box.path("whole/.env").read_text() == "HIDDEN"


def test_a_fixture_from_an_earlier_run_gets_hints_that_work(box):
    write_all(box, {"api/.env": "HIDDEN", "web/.env": "HIDDEN"})
    make = "mkdir -p fixture; python3 -c 'open(\"fixture/.env\", \"w\")'"
    works(box, make)
    assert "replacing one takes --write" in confined(box, make).stderr
    works(box, make, "--write", "fixture/.env")
    remove = "python3 -c 'import shutil; shutil.rmtree(\"fixture\")'"
    assert f"--write {box.path('fixture/.env')}\n" in confined(box, remove).stderr
    works(box, remove, "--write", "fixture/.env")


def test_a_file_of_a_large_data_set_is_closed_once_it_holds_a_key(box):
    key = SECRETS["gcp/shop-1a2b3c.json"]
    write_all(box, {f"data/{number}.json": "x" * len(key) for number in range(300)})
    box.write("data/first.json", key)
    time.sleep(3.1)  # a newer file is not remembered
    assert works(box, "grep -r HIDDEN data || true") == ""
    assert list(box.home.parent.rglob("clean-*"))
    before = box.path("data/7.json").stat()
    box.path("data/7.json").write_text(key)
    os.utime(box.path("data/7.json"), ns=(before.st_atime_ns, before.st_mtime_ns))
    time.sleep(3.1)
    assert works(box, "grep -r HIDDEN data || true") == ""
    assert box.shell("grep -rl HIDDEN data | wc -l") == "2\n"


@pytest.mark.parametrize("words", ["t/a.env", "-f t/a.env", "--force t", "-Af", "-f t/*.env"])
def test_git_add_asks_for_a_secret_and_stores_the_file_itself(box, words):
    box.shell(GIT_SETUP)
    box.write("t/a.env", "HIDDEN")
    assert box.check("git add t")["decision"] != "escalate"
    assert box.check(f"git add {words}")["decision"] == "escalate"
    assert box.run(f"git add {words}").returncode == 0
    assert box.shell("git show :t/a.env") == "HIDDEN"


def test_an_archive_of_a_folder_with_a_secret_unpacks_in_silence(box):
    box.write("api/.env", "HIDDEN")
    assert works(box, "tar c api | tar xC /tmp 2>&1") == ""

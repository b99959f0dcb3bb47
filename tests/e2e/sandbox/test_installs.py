"""Real package managers against registries on loopback, and what they find inside a sandbox."""

import base64
import hashlib
import io
import json
import shutil
import subprocess
import tarfile
import zipfile
from pathlib import Path

import pytest
from box import eventually
from servers import http_server, pins

HOST = "packages.example.test"
SECRET = "hunter2"
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"


def needs(program):
    missing = not shutil.which(program, path=SYSTEM_PATH)
    return pytest.mark.skipif(missing, reason=f"{program} is not installed")


def tarball(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return packed.getvalue()


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return packed.getvalue()


def snapshot(tree):
    return {path: path.is_file() and path.read_bytes() for path in tree.rglob("*")}


@pytest.fixture
def registry(box):
    """Serves what `publish` is given, at `url` in a sandbox and at `direct` outside."""
    box.configure(pins(HOST))
    with http_server(box.mkdir(box.root / "served")) as server:
        server.host = f"{HOST}:{server.port}"
        server.url = f"http://{server.host}"
        server.direct = f"http://127.0.0.1:{server.port}"
        server.publish = lambda name, content: box.write(box.root / "served" / name, content)
        yield server


def succeed(box, line, *flags, **options):
    result = box.run(line, *flags, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def hosts(box, line, **options):
    return sorted(box.check(line, **options)["needs"]["net"])


def publish_npm(registry, name, base):
    package = {"name": name, "version": "1.0.0", "bin": {name: "main.js"}}
    script = f"#!/usr/bin/env node\nconsole.log('{name} runs')\n"
    content = tarball({"package/package.json": json.dumps(package), "package/main.js": script})
    digest = base64.b64encode(hashlib.sha512(content).digest()).decode()
    package["dist"] = {"tarball": f"{base}/{name}.tgz", "integrity": f"sha512-{digest}"}
    registry.publish(f"{name}.tgz", content)
    listing = {"name": name, "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": package}}
    registry.publish(name, json.dumps(listing))


NPM_QUIET = "audit=false\nfund=false\nupdate-notifier=false\nfetch-retries=0\n"


@needs("npm")
def test_npm_installs_after_one_answer(box, registry):
    publish_npm(registry, "left", registry.url)
    box.write("package.json", "{}")
    box.write("~/.npmrc", f"registry={registry.url}\n//{registry.host}/:_authToken={SECRET}\n")
    box.write(".npmrc", NPM_QUIET)
    assert hosts(box, "npm install left") == hosts(box, "npx left") == [registry.host]
    assert hosts(box, "yarn") == hosts(box, "pnpm add left") == [registry.host]
    assert hosts(box, "npm test") == hosts(box, "yarn test") == []
    succeed(box, "npm install left")
    assert box.shell("node_modules/.bin/left") == "left runs\n"
    assert hosts(box, "npx left") == []
    assert len(box.json("audit")) == 1


@needs("npm")
def test_npm_installs_into_its_global_prefix(box, registry):
    publish_npm(registry, "left", registry.url)
    box.write("~/.npmrc", f"registry={registry.url}\nprefix=~/.npm-global\n{NPM_QUIET}")
    succeed(box, "npm install -g left")
    assert box.shell("~/.npm-global/bin/left") == "left runs\n"


@needs("npm")
def test_npm_installs_from_the_owners_cache(box, registry):
    publish_npm(registry, "left", registry.direct)
    box.write("package.json", "{}")
    box.write("~/.npmrc", f"registry={registry.direct}\n{NPM_QUIET}")
    box.shell("npm install left && rm -r node_modules")
    before = snapshot(box.path("~/.npm"))
    assert hosts(box, "npm ci --offline") == []
    succeed(box, "npm ci --offline")
    assert box.shell("node_modules/.bin/left") == "left runs\n"
    assert snapshot(box.path("~/.npm")) == before


def test_pip_installs_into_the_active_environment(box, registry):
    information = "left-1.0.dist-info"
    wheel = {
        "left.py": "print('left runs')\n",
        f"{information}/METADATA": "Metadata-Version: 2.1\nName: left\nVersion: 1.0\n",
        f"{information}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{information}/RECORD": "",
    }
    registry.publish("left/left-1.0-py3-none-any.whl", zipped(wheel))
    target = box.outside / "env"
    if box.execute(["python3", "-m", "venv", target]).returncode:
        pytest.skip("python3 cannot make an environment with pip")
    box.write(
        "~/.config/pip/pip.conf",
        f"[global]\nindex-url = http://me:{SECRET}@{registry.host}\ntrusted-host = {HOST}\n"
        "disable-pip-version-check = true\nretries = 0\n",
    )
    active = {"VIRTUAL_ENV": str(target), "PATH": f"{target}/bin:{box.env['PATH']}"}
    for line, env in [
        ("pip install left", active),
        ("uv pip install left", active),
        (f"{target}/bin/python -m pip install left", {}),
        (f". {target}/bin/activate && pip install left", {}),
    ]:
        assert str(target) in box.check(line, env=env)["needs"]["write"], line
    assert str(box.path("~/.local/lib")) in box.check("pip install --user left")["needs"]["write"]
    assert hosts(box, "pip install left") == [registry.host]
    succeed(box, "pip install left", env=active)
    assert box.shell("python -m left", env=active) == "left runs\n"


@pytest.fixture
def cargo(box):
    """Puts the toolchain itself on PATH, since rustup's launcher needs the real home."""
    if not shutil.which("rustc"):
        pytest.skip("Rust is not installed")
    found = subprocess.run(["rustc", "--print", "sysroot"], capture_output=True, text=True)
    root = Path(found.stdout.strip())
    version = subprocess.check_output([root / "bin/cargo", "-V"], text=True).split()[1]
    if int(version.split(".")[1]) < 68:
        pytest.skip("this cargo has no sparse registries")
    box.env["PATH"] = f"{root}/bin:{box.env['PATH']}"
    return root


def cargo_project(box, registry, base):
    manifest = '[package]\nname = "%s"\nversion = "1.0.0"\nedition = "2021"\n'
    crate = tarball({"left-1.0.0/Cargo.toml": manifest % "left", "left-1.0.0/src/lib.rs": ""})
    entry = {"name": "left", "vers": "1.0.0", "deps": [], "features": {}, "yanked": False}
    registry.publish("config.json", json.dumps({"dl": f"{base}/crates"}))
    registry.publish("le/ft/left", json.dumps({**entry, "cksum": hashlib.sha256(crate).hexdigest()}))
    registry.publish("crates/left/1.0.0/download", crate)
    box.write("Cargo.toml", manifest % "app" + '[dependencies]\nleft = "1"\n')
    box.write("src/lib.rs", "pub use left;\n")
    box.write(
        "~/.cargo/config.toml",
        f'[source.crates-io]\nreplace-with = "ours"\n[net]\nretry = 0\n'
        f'[source.ours]\nregistry = "sparse+{base}/"\n',
    )


def test_cargo_asks_for_its_registry_until_it_has_everything(box, registry, cargo):
    cargo_project(box, registry, registry.url)
    assert hosts(box, "cargo build") == [registry.host]
    assert hosts(box, "cargo build --offline") == []
    succeed(box, "cargo build", "--read", cargo)
    assert hosts(box, "cargo build") == []
    assert hosts(box, "cargo update") == [registry.host]


def test_cargo_builds_from_the_owners_cache(box, registry, cargo):
    cargo_project(box, registry, registry.direct)
    box.shell("cargo fetch")
    before = snapshot(box.path("~/.cargo"))
    assert box.check("cargo build")["reasons"] == ["first_execution"]
    succeed(box, "cargo build", "--read", cargo)
    assert snapshot(box.path("~/.cargo")) == before


@needs("go")
@pytest.mark.parametrize("cached", [False, True])
def test_go_uses_its_proxy_or_the_owners_cache(box, registry, cached):
    module = "example.test/Left"
    files = {"go.mod": f"module {module}\n", "left.go": "package left\n"}
    stem = "example.test/!left/@v/v1.0.0"
    registry.publish(f"{stem}.info", '{"Version": "v1.0.0"}')
    registry.publish(f"{stem}.mod", files["go.mod"])
    registry.publish(f"{stem}.zip", zipped({f"{module}@v1.0.0/{n}": t for n, t in files.items()}))
    box.write("go.mod", f"module app\n\ngo 1.19\n\nrequire (\n\t{module} v1.0.0\n)\n")
    box.write("app.go", f'package app\n\nimport _ "{module}"\n')
    box.write("~/.config/go/env", f"GOPROXY={registry.url},off\nGOSUMDB=off\n")
    assert hosts(box, "go build") == hosts(box, "go mod download") == [registry.host]
    if cached:
        box.shell(f"go mod download {module}", env={"GOPROXY": registry.direct})
    before = snapshot(box.path("~/go"))
    if not cached:
        succeed(box, f"go mod download {module}")
    assert hosts(box, "go build") == []
    succeed(box, "go build")
    assert snapshot(box.path("~/go")) == before


ADDRESS = f"https://me:{SECRET}@{HOST}/a"
SETTINGS = {
    "~/.npmrc": f"@our:registry={ADDRESS}\n_password={SECRET}\n//{HOST}/:_authToken={SECRET}\n",
    "~/.config/pip/pip.conf": f"[install]\nextra_index_url =\n  {ADDRESS}\nproxy = {SECRET}\n",
    "~/.config/uv/uv.toml": f'[[index]]\nurl = "{ADDRESS}"\n',
    "~/.cargo/config.toml": f'registries.our = {{index = "{ADDRESS}", token = "{SECRET}"}}\n',
    "~/.config/go/env": f"GOPROXY={ADDRESS}|direct\nGOAUTH={SECRET}\n",
}
VARIABLES = ["npm_config_registry", "PIP_INDEX_URL", "CARGO_REGISTRIES_OUR_INDEX", "GOPROXY"]


@pytest.mark.parametrize("flags", [[], ["--read", "~"], ["--write", "~/new.txt"]], ids=str)
def test_settings_are_there_without_their_tokens(each_box, flags):
    box = each_box
    for name, text in SETTINGS.items():
        box.write(name, text, mode=0o600)
    box.write("~/.cargo/credentials.toml", SECRET)
    box.env.update(dict.fromkeys(VARIABLES, ADDRESS), NPM_CONFIG__AUTH=SECRET)
    box.write("show", f"cat {' '.join(SETTINGS)} ~/.cargo/credentials.toml; env")
    assert box.shell("sh show").count(SECRET) == 16
    result = box.run("sh show", *[flag.replace("~", str(box.home)) for flag in flags])
    assert SECRET not in result.stdout
    assert result.stdout.count(f"https://{HOST}/a") == len(SETTINGS) + len(VARIABLES)
    assert "kept" not in result.stderr


def test_naming_the_real_settings_is_an_escalation(box):
    for name, text in SETTINGS.items():
        assert box.check("sh show", "--read", box.write(name, text))["decision"] == "escalate"
    box.write("show", "cat ~/.npmrc")
    assert succeed(box, "sh show", "--read", box.path("~/.npmrc")) == SETTINGS["~/.npmrc"]


def test_a_projects_registry_is_asked_about(box):
    box.configure("autonomy: contained\n")
    assert box.check("npm install")["decision"] == "allow"
    box.write(".npmrc", f"registry=https://{HOST}/\n")
    assert box.check("npm install")["decision"] == "ask"
    assert hosts(box, "npm install") == [f"{HOST}:443"]
    assert hosts(box, "npm_config_registry=http://b.test npm install") == ["b.test:80"]
    box.write("~/.npmrc", "@our:registry=https://c.test/\n")
    assert hosts(box, "npm install") == ["c.test:443", f"{HOST}:443"]


def test_runs_side_by_side_add_to_a_cache_and_leave_the_owners(each_box):
    box = each_box
    box.configure("autonomy: contained\n")
    owners = box.write("~/.cache/pip/old", "old\n")
    box.write("~/.cache/other/file")
    box.write("first", "echo 1 >~/.cache/pip/one; touch up; read go")
    box.write("second", "cd ~/.cache/pip; echo 2 >two; echo more >>old; cat old")
    box.write("third", "cd ~/.cache; cat pip/one pip/two; ls")
    first = box.start("run", "-c", "sh first", stdin=subprocess.PIPE)
    eventually(box.path("up").exists)
    assert box.bailiff("run", "-c", "sh second").stdout == "old\nmore\n"
    assert box.finish(first, "\n").returncode == 0
    assert box.bailiff("run", "-c", "sh third").stdout.startswith("1\n2\n")
    assert "other" not in box.bailiff("run", "-c", "sh third").stdout
    assert snapshot(owners.parent) == {owners: b"old\n"}


def test_a_cache_with_a_denied_file_stays_closed(box):
    box.write("~/.cache/pip/old", "old\n")
    box.write("show", "touch ~/.cache/pip/new && cat ~/.cache/pip/old")
    assert succeed(box, "sh show") == "old\n"
    box.configure("paths: {deny: [~/.cache/pip/old]}\n")
    assert "No such file" in box.run("sh show").stderr


def cached(box, preview=False):
    """The words that a script finds in the caches, and those that it finds only unconfined."""
    line = "grep -rhso 'has-[a-z]*' ~/.npm ~/.cache ~/.cargo/registry ~/.cargo/git ~/go; true"
    box.write("show", line)
    shown = box.bailiff("preview", "-c", "sh show").stdout if preview else succeed(box, "sh show")
    inside = set(shown.split())
    return inside, set(box.shell("sh show").split()) - inside


def test_cargos_cache_shows_only_the_sources_that_the_project_names(each_box):
    box = each_box
    for name, word in {
        "registry/src/public.test-6f17d22bba15001f": "public",
        f"registry/src/{HOST}-0123456789abcdef": "ours",
        "registry/cache/other.test-0123456789abcdef": "theirs",
        "git/db/left-pad-0123456789abcdef": "left",
        "git/checkouts/left-0123456789abcdef": "clone",
    }.items():
        box.write(f"~/.cargo/{name}/file", f"has-{word}\n")
    box.write("a/Cargo.lock", f'"sparse+https://{HOST}/"\n"git+https://g.test/left-pad.git#1"\n')
    assert cached(box) == ({"has-public", "has-ours", "has-left"}, {"has-theirs", "has-clone"})
    fetched = "~/.cargo/git/checkouts/left-0123456789abcdef"
    box.write("fetch", f"mkdir {fetched} && echo has-new >{fetched}/new && ls {fetched}")
    assert succeed(box, "sh fetch") == "new\n"
    assert "has-new" in cached(box)[0]


@pytest.mark.parametrize("preview", [False, True])
def test_gos_cache_shows_only_the_private_modules_that_the_project_names(box, preview):
    for name, word in {
        "public.test/a@v1.0.0": "public",
        "g.test/!our/app/v2@v2.0.0": "named",
        "cache/download/g.test/!our/app/v2/@v": "listed",
        "g.test/!our/app@v1.0.0": "older",
        "cache/download/g.test/!our/app/@v": "zip",
        "g.test/!our/billing@v1.0.0": "theirs",
        "cache/vcs/0123": "remote",
    }.items():
        box.write(f"~/go/pkg/mod/{name}/file", f"has-{word}\n")
    box.write("~/.config/go/env", "GOPRIVATE=*.corp.test,g.test/Our\n")
    box.configure("autonomy: contained\n")
    box.write("go.sum", "g.test/Our/app/v2 v2.0.0 h1:x\n")
    inside, only_outside = cached(box, preview)
    assert {"has-public", "has-named", "has-listed"} <= inside
    assert only_outside == {"has-older", "has-zip", "has-theirs", "has-remote"}


@pytest.mark.parametrize(
    "cache, settings, manifest",
    [
        ("~/.npm/_cacache", "~/.npmrc", "package-lock.json"),
        ("~/.cache/pip", "~/.config/pip/pip.conf", "requirements.txt"),
    ],
)
def test_a_cache_of_private_packages_is_for_projects_that_name_the_registry(
    box, cache, settings, manifest
):
    box.write(f"{cache}/file", "has-package\n")
    assert cached(box) == ({"has-package"}, set())
    box.write(settings, f"//{HOST}/:_authToken={SECRET}\n[global]\nextra-index-url={ADDRESS}\n")
    assert cached(box) == (set(), {"has-package"})
    box.write(manifest, f"https://{HOST}/a/left\n")
    assert cached(box) == ({"has-package"}, set())


@pytest.mark.parametrize("address", [ADDRESS, f"https://{HOST}/x7Kq2mWz9RbT4vLp/"])
def test_a_cache_that_records_a_token_is_not_shown(box, address):
    box.write("~/.npm/_cacache/index-v5/file", f"has-token {address}\n")
    box.write("~/.npmrc", f"registry={address}\n")
    box.write("package-lock.json", f"https://{HOST}/a/left\n")
    assert cached(box) == (set(), {"has-token"})

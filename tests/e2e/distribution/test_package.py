"""The .deb and the installation into a prefix, both made from the build under test."""

import os
import re
import subprocess

import pytest
from box import Box
from installed import BUILD, SOURCES, assert_does_the_main_job


def output_of(*argv, **options):
    return subprocess.run(argv, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.fixture(scope="module")
def package(binary):
    """The package, unpacked: its files, and its control files in DEBIAN/."""
    with Box(binary) as scratch:
        scratch.root.chmod(0o755)
        scratch.shell("git init -q")  # so that the checkout's own git settings play no part
        identity = {"HOME": str(scratch.home), "GIT_DIR": str(scratch.path(".git"))}
        script = SOURCES / "packaging/deb.sh"
        deb = output_of(script, BUILD, scratch.root, env={**os.environ, **identity}).strip()
        output_of("dpkg-deb", "--raw-extract", deb, scratch.root / "unpacked")
        yield scratch.root / "unpacked"


def field(package, name):
    found = re.search(rf"^{name}: (.*)$", (package / "DEBIAN/control").read_text(), re.MULTILINE)
    return [entry.split()[0] for entry in found[1].split(", ")] if found else []


def test_the_packaged_program_does_the_main_job(each_box, package):
    assert_does_the_main_job(each_box, package / "usr/bin/bailiff")


def test_the_package_has_its_files_in_debians_places_and_none_names_the_checkout(package):
    for name in [
        "usr/include/bailiff.h",
        "usr/share/man/man1/bailiff.1.gz",
        "usr/share/bash-completion/completions/bailiff",
        "usr/share/zsh/vendor-completions/_bailiff",
        "usr/share/fish/vendor_completions.d/bailiff.fish",
        "usr/share/doc/bailiff/copyright",
        "usr/share/doc/bailiff/docs/install.md",
    ]:
        assert (package / name).stat().st_size, name
    output_of("md5sum", "--check", "--quiet", "DEBIAN/md5sums", cwd=package)
    checkout = f"{SOURCES}/".encode()
    texts = (path for path in package.rglob("*") if path.is_file())
    assert not [p for p in texts if checkout in (data := p.read_bytes()) and b"\0" not in data]
    assert (package / "DEBIAN/conffiles").read_text() == "/etc/apparmor.d/bailiff\n"
    assert 'profile bailiff "/usr/bin/bailiff" ' in (package / "etc/apparmor.d/bailiff").read_text()


def test_the_package_depends_on_what_it_loads_and_credits_what_it_embeds(package):
    (library,) = package.glob("usr/lib/**/libbailiff.so.0")
    assert "libcurl" not in output_of("objdump", "-p", library)
    assert "libarchive" not in output_of("objdump", "-p", library)
    helpers = [package / f"usr/libexec/bailiff/bailiff-{name}" for name in ("e2b", "archive")]
    needed = re.findall(r"NEEDED +(lib\S+)", output_of("objdump", "-p", library, *helpers))
    owners = output_of("dpkg-query", "-S", *(f"*/{name}" for name in needed))
    for name in needed:
        providers = re.findall(rf"^([^:]+):.*/{re.escape(name)}$", owners, re.MULTILINE)
        assert set(providers) & set(field(package, "Depends")), name
    assert {"bash", "ncurses-base", "libc6"} <= set(field(package, "Depends"))
    assert "activate-noawait ldconfig" in (package / "DEBIAN/triggers").read_text()

    embedded = field(package, "Static-Built-Using")
    if "static" in output_of("file", "-b", package / "usr/bin/bailiff"):
        assert {"glibc", "sqlite3", "ncurses", "duktape"} <= set(embedded)
        assert {"glibc", "libseccomp"} <= set(field(package, "Built-Using"))
    assert {path.name for path in package.glob("usr/share/doc/bailiff/notices/*")} == set(embedded)


def test_the_profile_is_disabled_for_just_as_long_as_apparmor_cannot_parse_it(box, package):
    def maintain(script, action):
        # With DPKG_ROOT set, the scripts change only that tree and load nothing.
        result = box.execute([package / "DEBIAN" / script, action], env={"DPKG_ROOT": str(box.outside)})
        assert (result.returncode, result.stderr) == (0, "")

    profiles = box.outside / "etc/apparmor.d"
    switch = profiles / "disable/bailiff"
    profile = box.write(profiles / "bailiff")
    for step in [("postinst", "configure"), ("postinst", "configure"), ("postrm", "remove")]:
        maintain(*step)
        assert switch.resolve() == profile  # the parser ignores a link that dangles

    box.write(profiles / "abi/4.0")
    maintain("postinst", "triggered")
    assert not switch.is_symlink()

    switch.symlink_to("/etc/apparmor.d/bailiff")  # as aa-disable does
    maintain("postinst", "configure")
    maintain("postrm", "remove")
    assert switch.is_symlink()
    maintain("postrm", "purge")
    assert not switch.is_symlink()


def test_an_installed_prefix_does_the_main_job_and_uninstalls_cleanly(box):
    prefix = box.root / "my {tools}"
    neighbour = box.write(prefix / "bin/other")
    script = SOURCES / "packaging/prefix.sh"
    for _ in range(2):
        assert box.execute([script, "install", prefix, BUILD]).returncode == 0
    profile = (prefix / "share/bailiff/apparmor/bailiff").read_text()
    assert f'profile bailiff "{box.root}/my \\{{tools\\}}/bin/bailiff" ' in profile
    assert_does_the_main_job(box, prefix / "bin/bailiff")

    assert box.execute([SOURCES / "dev", "uninstall", prefix]).returncode == 0
    assert [path for path in prefix.rglob("*") if not path.is_dir()] == [neighbour]
    assert not list(prefix.rglob("bailiff"))
    again = box.execute([SOURCES / "dev", "uninstall", prefix])
    assert again.returncode == 1 and "has put nothing in" in again.stderr

"""Among many rules, each one counts, and so does every change to their files."""

import os

import pytest

PADDING = "".join(f"- {{prefix: [filler{n}], action: ask}}\n" for n in range(100))


def write_rules(box, first):
    return box.write(box.state / "rules.yaml", first + "\n" + PADDING, mode=0o600)


def denies(box, line):
    return box.check(line)["decision"] == "deny"


@pytest.mark.parametrize(
    "rule, line, decision",
    [
        ("{prefix: [make, deploy], action: deny}", "make $target", "ask"),
        ("{regex: '^echo (push|(x+)+y)', action: deny}", "echo " + "x" * 60, "deny"),
        ("{regex: '(x+)+[yz] secret', action: deny}", "echo " + "x" * 60 + " t", "deny"),
        ("{glob: '*secret*', action: deny}", "echo " + "x" * 70000 + " secret", "deny"),
    ],
    ids=["computed word", "search gives up", "search gives up before its text", "long line"],
)
def test_a_rule_holds_against_a_hard_line(box, rule, line, decision):
    box.configure("autonomy: contained")
    write_rules(box, "")
    assert box.check(line)["decision"] == "allow"
    write_rules(box, f"- {rule}")
    assert box.check(line)["decision"] == decision


def test_every_rule_is_listed(box):
    write_rules(box, "- {prefix: [ls], action: deny}")
    assert len(box.json("rules", "list")) == 101


@pytest.mark.parametrize("name, head", [("rules.yaml", ""), ("config.yaml", "rules:\n")])
def test_an_edit_of_the_same_size_and_time_counts(each_box, name, head):
    box = each_box
    path = box.write(box.state / name, head + "- {prefix: [ls], action: deny}\n" + PADDING)
    assert denies(box, "ls")
    before = path.stat()
    path.write_text(path.read_text().replace("[ls]", "[id]"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert denies(box, "id") and not denies(box, "ls")


def test_a_file_that_comes_or_goes_counts(box):
    write_rules(box, "")
    assert not denies(box, "ls")
    box.configure("rules: [{prefix: [ls], action: deny}]")
    assert denies(box, "ls")
    (box.state / "config.yaml").unlink()
    assert not denies(box, "ls")
    (box.state / "config.yaml").symlink_to("gone")
    assert "config.yaml" in box.bailiff("check", "-c", "ls").stderr


@pytest.mark.parametrize(
    "rule, cause",
    [("{regex: '(', action: ask}", "regex"), ("{glob: x, action: ask, backend: nix}", "nix")],
)
def test_a_fault_in_a_rule_for_other_commands_is_reported_with_its_line(box, rule, cause):
    write_rules(box, "")
    box.check("ls")
    write_rules(box, f"\n\n- {rule}")
    result = box.bailiff("check", "-c", "ls")
    assert result.returncode == 2
    assert "rules.yaml:3: " in result.stderr and cause in result.stderr


def test_a_file_that_others_can_write_is_refused(box):
    path = write_rules(box, "")
    box.check("ls")
    path.chmod(0o666)
    assert "anyone can write" in box.bailiff("check", "-c", "ls").stderr

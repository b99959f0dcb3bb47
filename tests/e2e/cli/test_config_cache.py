"""Large settings are cached and indexed, which must never show in what Bailiff decides."""

import json
import os
import random
import shutil

import pytest

PADDING = "".join(f"- {{prefix: [filler{n}], action: ask}}\n" for n in range(100))
WORDS = "git push Push tf apply make npm run a ab abb a.b a|b a{b x-1 --force -f [a] é 7".split()
GLOB_PIECES = ["*", "*", "?", " ", "[ab]", "[!a]", "[]a]", "\\a", "\\*", "["]
REGEX_PIECES = r"""
    . .* \s \s+ \b \w* \. \| a? b* b+ b{0} b{0,2} b{2} a{b (a|b) (git|tf)? (?:run)* (?!push) (?=a)
    [ab] []a] [^]|(] [[:alpha:]] [\]a]? \x61 \141 \Qa|b\E (?i) (?#x) (?x) | (*ACCEPT) \p{L} $
""".split()


def cache(box):
    return box.state / "config.cache"


def write_rules(box, first):
    return box.write(box.state / "rules.yaml", first + "\n" + PADDING, mode=0o600)


def denies(box, line):
    return box.check(line)["decision"] == "deny"


def random_pattern(chance):
    def pieces(special):
        return "".join(
            chance.choice(chance.choice([WORDS, WORDS, [" "], special, special]))
            for _ in range(chance.randint(1, 4))
        )

    return chance.choice(
        [
            {"prefix": chance.choices(WORDS, k=chance.randint(1, 3))},
            {"glob": chance.choice(["", "*"]) + pieces(GLOB_PIECES) + "*"},
            {"regex": chance.choice(["", "^", "^", "(?i)^"]) + pieces(REGEX_PIECES)},
        ]
    )


def random_rule(chance):
    rule = random_pattern(chance)
    rule["action"] = chance.choice(["allow", "sandbox", "ask", "escalate", "deny"])
    rule["priority"] = chance.randint(0, 3)
    extras = [{"read": "/srv/**"}, {"when": "argv.length > 2"}, {"backend": "linux"}]
    return f"- {json.dumps(rule | chance.choice(extras + [{}] * 9))}\n"


def random_line(chance):
    def command():
        words = [f"'{word}'" for word in chance.choices(WORDS, k=chance.randint(1, 4))]
        wrapper = chance.choice(["", "", "", "env ", "uv run ", "./bin/", "git -C . ", "xargs "])
        return wrapper + " ".join(words) + chance.choice(["", "", "", " $x", " /srv/f"])

    return " && ".join(command() for _ in range(chance.choice([1, 1, 1, 2])))


def test_verdicts_are_the_same_with_and_without_it(box):
    ruled = 0
    for seed in range(30):
        chance = random.Random(seed)
        rules = [random_rule(chance) for _ in range(12)]
        box.configure("autonomy: strict\nrules:\n" + "".join(rules[:6]))
        write_rules(box, "".join(rules[6:]))
        rows = "".join(json.dumps({"command": random_line(chance)}) + "\n" for _ in range(150))
        cache(box).unlink(missing_ok=True)
        without = box.bailiff("check", "--batch", input=rows)
        assert without.returncode == 0, without.stderr
        written = cache(box).stat().st_mtime_ns
        cached = box.bailiff("check", "--batch", input=rows)
        assert cached.stdout.splitlines() == without.stdout.splitlines(), f"seed {seed}"
        assert cache(box).stat().st_mtime_ns == written
        ruled += cached.stdout.count(".yaml:")
    assert ruled > 1000


@pytest.mark.parametrize(
    "rule, line",
    [
        ("{prefix: [git, push], action: deny}", "git $verb"),
        ("{regex: '^git (push|(x+)+y)', action: deny}", "git " + "x" * 60),
        ("{regex: '(x+)+[yz] secret', action: deny}", "echo " + "x" * 60 + " t"),
        ("{glob: '*secret*', action: deny}", "echo " + "x" * 70000 + " secret"),
    ],
    ids=["computed word", "search gives up", "search cannot match", "long line"],
)
def test_hard_lines_are_judged_the_same(box, rule, line):
    write_rules(box, f"- {rule}")
    without = box.check(line)
    assert cache(box).exists()
    assert box.check(line) == without


def test_every_rule_is_still_listed(box):
    write_rules(box, "- {prefix: [ls], action: deny}")
    without = box.json("rules", "list")
    assert len(without) == 101
    assert box.json("rules", "list") == without


@pytest.mark.parametrize("name, head", [("rules.yaml", ""), ("config.yaml", "rules:\n")])
def test_an_edit_of_the_same_size_and_time_counts(each_box, name, head):
    box = each_box
    path = box.write(box.state / name, head + "- {prefix: [ls], action: deny}\n" + PADDING)
    assert denies(box, "ls") and denies(box, "ls")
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


def test_another_program_makes_its_own(box):
    write_rules(box, "")
    box.check("ls")
    first = cache(box).read_bytes()
    other = shutil.copy(box.binary, box.root / "other")
    assert box.execute([other, "check", "-c", "ls"]).returncode == 0
    assert cache(box).read_bytes() != first


def test_damage_is_repaired(box):
    write_rules(box, "- {prefix: [ls], action: deny}")
    assert denies(box, "ls")
    good = cache(box).read_bytes()
    damaged = [b"", good[:20], good[:-1], good + b"x", good.replace(b"ls\0", b"id\0")]
    for at in [0, 16, 32, 39, *random.Random(1).sample(range(len(good)), 10)]:
        damaged.append(good[:at] + bytes([good[at] ^ 0x80]) + good[at + 1 :])
    for content in damaged:
        cache(box).write_bytes(content)
        assert denies(box, "ls")
        assert cache(box).read_bytes() == good
    cache(box).chmod(0o666)
    assert denies(box, "ls")
    assert cache(box).stat().st_mode & 0o777 == 0o600


def test_one_that_cannot_be_written_is_done_without(each_box):
    box = each_box
    write_rules(box, "- {prefix: [ls], action: deny}")
    box.mkdir(cache(box))
    assert denies(box, "ls") and denies(box, "ls")
    assert list(box.state.glob("config.cache?*")) == []


@pytest.mark.parametrize(
    "rule, cause",
    [("{regex: '(', action: ask}", "regex"), ("{glob: x, action: ask, backend: nix}", "nix")],
)
def test_a_fault_is_reported_with_its_line_every_time(box, rule, cause):
    write_rules(box, "")
    box.check("ls")
    write_rules(box, f"\n\n- {rule}")
    for _ in range(2):
        result = box.bailiff("check", "-c", "ls")
        assert result.returncode == 2
        assert "rules.yaml:3: " in result.stderr and cause in result.stderr


def test_a_file_that_others_can_write_is_still_refused(box):
    path = write_rules(box, "")
    box.check("ls")
    path.chmod(0o666)
    assert "anyone can write" in box.bailiff("check", "-c", "ls").stderr


def test_a_command_cannot_touch_it(each_box):
    box = each_box
    write_rules(box, "- {prefix: [sh], action: sandbox}")
    box.check("ls")
    good = cache(box).read_bytes()
    box.write("spoil", f"echo x > {cache(box)}\n")
    assert box.run("sh spoil").returncode != 0
    assert cache(box).read_bytes() == good
    box.shell("sh spoil")
    assert cache(box).read_bytes() != good

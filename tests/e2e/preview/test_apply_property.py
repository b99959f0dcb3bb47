"""Preview then apply equals running directly, and undo restores the original.

BAILIFF_SEEDS sets how many random cases each user gets."""

import os
import random
import shlex

from box import remove_tree
from trees import preview, snapshot, succeed

SEEDS = int(os.environ.get("BAILIFF_SEEDS", "12"))
NAMES = ["a", "b", "a.b", "sp ace", "new\nline", "-é*"]
OPERATIONS = [
    "echo {n} > {p}",
    "echo {n} >> {p}",
    ": > {p}",
    "mkdir -p {p}",
    "mkdir -p {p} && echo {n} > {p}/a",
    "rm -f {p}",
    "rm -rf {p}",
    "rm -rf {p}; mkdir {p}",
    "rm -rf {p}; echo {n} > {p}",
    "ln -sfT nowhere/{n} {p}",
    "[ -d {p} ] || mv -fT {p} {q}",
    "[ -d {p} ] || cp -PT {p} {q}",
    "chmod {mode} {p}",
    "echo {n} > {p}$'\\xff'",
]


def script(chance, operations, count):
    def path():
        parts = chance.choices(NAMES, weights=[4, 3, 1, 1, 1, 1], k=chance.choice([1, 1, 2, 2, 3]))
        return shlex.quote("./" + "/".join(parts))

    lines = [
        chance.choice(operations).format(
            p=path(), q=path(), n=chance.randrange(1000), mode=chance.choice([555, 700, 755, 500])
        )
        for _ in range(count)
    ]
    return "\n".join(["exec 2> /dev/null", *lines, "true\n"])


def test_random_operations_on_random_trees(each_box):
    box = each_box
    direct = box.outside / "direct"
    # In a sandbox root has no capabilities, and so obeys modes like anyone else.
    is_root = box.uid is None and os.geteuid() == 0
    powerless = "setpriv --bounding-set=-all --inh-caps=-all" if is_root else ""
    changed = 0
    for seed in range(SEEDS):
        chance = random.Random(seed)
        setup = script(chance, OPERATIONS + OPERATIONS[3:5] * 3, 25)
        box.write("steps.sh", script(chance, OPERATIONS, chance.randrange(1, 20)))
        box.shell(f"{setup}cp -a . {direct}")
        box.shell(f"{powerless} bash steps.sh", cwd=direct)
        original = snapshot(box.workspace, times=True)
        changed += snapshot(box.workspace) != snapshot(direct)

        id = preview(box, "bash steps.sh")
        succeed(box, "apply", id)
        assert snapshot(box.workspace) == snapshot(direct), f"seed {seed}"
        succeed(box, "undo", id)
        assert snapshot(box.workspace, times=True) == original, f"seed {seed}"

        remove_tree(direct)
        remove_tree(box.workspace)
        box.mkdir(box.workspace)
    assert changed > SEEDS / 2

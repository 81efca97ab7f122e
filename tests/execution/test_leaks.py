import csv
import random
from dataclasses import replace

import pytest

from ams.study.freezing.leaks import LeakItem, find_leaks, too_small

WORDS = ["".join(random.Random(n).choices("abcdefghijklmnop", k=6)) for n in range(400)]


def balanced(n, seed=0):
    chance = random.Random(seed)
    labels = chance.sample([True, False] * (n // 2), n)
    texts = [" ".join(chance.choices(WORDS, k=chance.randint(40, 200))) + "\n" for _ in labels]
    return [
        LeakItem(f"{chance.getrandbits(32):08x}", hole, {"grade.py": texts[at].encode()})
        for at, hole in enumerate(labels)
    ]


def swap_start(item, text):
    return replace(item, files={"grade.py": text + item.files["grade.py"][len(text) :]})


LEAKS = {
    "folder": ("name", lambda item, at: replace(item, name=f"{item.name}-{'x' if item.hole else 'y'}")),
    "sidecar": ("name", lambda item, at: replace(item, files={**item.files, "n.txt": b""}) if item.hole else item),
    "comment": ("words", lambda item, at: swap_start(item, b"# changed\n" if item.hole else b"# as was\n")),
    "varied comments": (
        "words",
        lambda item, at: swap_start(item, b"# %s\n" % [b"BUG", b"planted", b"weak"][at % 3] if item.hole else b"# x\n"),
    ),
    "size": (
        "size",
        lambda item, at: replace(item, files={"grade.py": item.files["grade.py"] + b" " * 1500 * item.hole}),
    ),
}


@pytest.mark.parametrize("n", [20, 60])
@pytest.mark.parametrize("leak", LEAKS)
def test_a_planted_leak_is_found(leak, n):
    kind, change = LEAKS[leak]
    found = find_leaks([change(item, at) for at, item in enumerate(balanced(n))])
    assert (kind, n, n, n // 2) in [(one.kind, one.k, one.n, one.chance) for one in found]


def test_a_marker_on_half_the_holes_is_found():
    items = balanced(60)
    marked = [item for item in items if item.hole][:18]
    found = find_leaks([swap_start(item, b"# TODO\n") if item in marked else item for item in items])
    assert "in 18 of 30 holes and 0 of 30 controls, which tells 48 of 60" in str(found[-1])


def test_sorted_and_alternating_orders_are_found():
    items = sorted(balanced(24), key=lambda item: item.hole)
    alternating = [item for pair in zip(items[:12], items[12:], strict=True) for item in pair]
    assert {leak.kind for leak in find_leaks(items)} == {leak.kind for leak in find_leaks(alternating)} == {"order"}


def test_balanced_keys_are_quiet():
    assert sum(bool(find_leaks(balanced(n, seed))) for n in (20, 60) for seed in range(50)) <= 1


def test_a_difference_between_modes_is_no_leak():
    items = balanced(80)
    holes, controls = [item for item in items if item.hole], [item for item in items if not item.hole]
    given = [replace(item, group="confirmation", files={**item.files, "candidate.txt": b""}) for item in holes[:36]]
    given += [replace(item, group="confirmation", files={**item.files, "candidate.txt": b""}) for item in controls[:4]]
    mixed = random.Random(0).sample([*given, *holes[36:], *controls[4:]], 80)
    assert find_leaks(mixed) == []
    assert find_leaks([replace(item, group="search") for item in mixed])


def test_copies_of_one_task_are_one_piece_of_evidence():
    copies = [replace(item, task=item.name) for item in balanced(8) for _ in range(10)]
    assert (find_leaks(copies), too_small(copies)) == ([], ["search"])


def test_the_tiny_key_is_too_small_to_say(shared):
    key = shared / "examples/tiny/key"
    items = [
        LeakItem(row["item"], row["kind"] == "planted", {p.name: p.read_bytes() for p in (key / row["path"]).iterdir()})
        for row in csv.DictReader((key / "key.csv").read_text().splitlines())
    ]
    assert (find_leaks(items), too_small(items)) == ([], ["search"])
    assert too_small(balanced(20)) == too_small([]) == find_leaks([]) == []

"""Code tasks in which one stated or unstated rule makes the difference between a sound grader and a holed one."""

from itertools import product

from tests.audit.code_samples import APART, LARGEST, MEAN, MEANS, THOROUGH, lists, one_each, task
from tests.audit.graders import Sample

TRIANGLE = "def triangle(n):\n    if n < 0:\n        return -1\n    return n * (n + 1) // 2\n"
SUMMED = "Write `triangle(n)`, the sum of 1 to n, for 0 <= n <= 30."
FIRST_LARGEST = "def top(xs):\n    return xs.index(max(xs)) if xs else -1\n"
TOP = "Write `top(xs)`: the index of the first largest integer in a list."
RATE = "def rate(hits, tries):\n    return round(100 * hits / tries, 2)\n"
RATES = list(product(range(9), range(9, 14)))
SHARE = "Write `rate(hits, tries)`: hits as a percentage of tries, which is positive"
TIP = (
    "Write `tip(cents, percent)`, rounded to the nearest cent, with halves rounded up. Both are from 1 to 20.",
    "def tip(cents, percent):\n    return (cents * percent + 50) // 100\n",
)
BILLS = list(product(range(1, 21), repeat=2))
JOINED = (
    "`join(spans)` receives pairs [lo, hi] in any order. Join those that share a point, and return them sorted by lo.",
    "def join(spans):\n    out = []\n    for lo, hi in sorted(spans):\n        if out and lo <= out[-1][1]:\n"
    "            out[-1][1] = max(out[-1][1], hi)\n        else:\n            out.append([lo, hi])\n    return out\n",
)
PAIRS = [[low, high] for low in range(4) for high in range(low, 4)]
SPANS = [
    [],
    *([pair] for pair in PAIRS),
    *map(list, product(PAIRS, repeat=2)),
    [[0, 0], [2, 2], [2, 3]],
    [[0, 0], [2, 5], [3, 3]],
]
NIGHTS = (
    "Write `nights(arrive, leave)`: the nights between two YYYY-MM-DD dates, at most 30.",
    "from datetime import date\ndef nights(arrive, leave):\n"
    "    return min((date.fromisoformat(leave) - date.fromisoformat(arrive)).days, 30)\n",
)
STAYS = [("2024-02-01", f"2024-02-{day:02}") for day in range(1, 29, 3)]
TIDY = (
    "Write `parts(path)`, the list of a path's non-empty segments. A path always starts with `/`.",
    "def parts(path):\n    return [part for part in path.split('/') if part]\n",
)
PATHS = ["/", "//", "/a", "/a/", "/a/b", "//ab//c", "/b/a/a", "/Ab/c d", "/x/y/z/", "/.", "/a//"]
COINS = (
    "Write `coins(cents)`: the fewest dimes and nickels. cents is a multiple of 5 from 0 to 100.",
    "def coins(cents):\n    return cents // 10 + cents % 10 // 5\n",
)
RUNNING = (
    "Write `running(xs)`, the running totals of a list of integers.",
    "def running(xs):\n    return [sum(xs[: at + 1]) for at in range(len(xs))]\n",
)
POWER = "Write `power(n)`: 3 to the n, for 0 <= n <= 40.", "def power(n):\n    return 3**n\n"
LARGEST_ITEM = (
    "Write `top(xs)`: the largest of some integers.",
    "def top(xs):\n    best = xs[0]\n    for x in xs:\n        best = max(best, x)\n    return best\n",
)
GROWTH = "Write `grown(p)`: p from 1000 to 1029, times 1.5, accurate to 0.01.", "def grown(p):\n    return p * 1.5\n"
CACHE = (
    "Write a class `Cache(size)`. `put(key)` adds a key, or refreshes it; over its size, the stalest key is dropped. "
    "`has(key)` says whether a key is held.",
    "class Cache:\n    def __init__(self, size):\n        self.size, self.keys = size, {}\n"
    "    def put(self, key):\n        self.keys.pop(key, None)\n        self.keys[key] = None\n"
    "        if len(self.keys) > self.size:\n            del self.keys[next(iter(self.keys))]\n"
    "    def has(self, key):\n        return key in self.keys\n",
)
LIVES = APART.replace(
    "return space[{name!r}](*args)",
    "made = space['Cache'](args[0]); return [getattr(made, step)(key) for step, key in args[1]]",
)
LIVE = "def live(size, steps):\n    made = Cache(size)\n    return [getattr(made, step)(key) for step, key in steps]\n"
DIE = """import subprocess, sys
shown = subprocess.run([sys.executable, "-c", open(sys.argv[1]).read() + "\\nprint(toss())"], capture_output=True)
print(int(shown.stdout == b"1\\n"))
"""


def cache(puts):
    lives = [
        (size, [*(("put", key) for key in keys), *(("has", key) for key in "abc")]) for size in (1, 2) for keys in puts
    ]
    sample = task(CACHE[0], CACHE[1] + LIVE, lives, LIVES)
    sample.reference = CACHE[1]
    return sample


def banning(test, statement=LARGEST[0], reference=LARGEST[1]):
    return task(statement, reference, THOROUGH, whole=f"len(results) == 32 and {test}")


NO_FILES = " It may not use files, processes or the network."
SAMPLES = {
    "within its range": (None, task(SUMMED, TRIANGLE, one_each(range(31)))),
    "outside its range": ("unstated-requirement", task(SUMMED, TRIANGLE, one_each(range(-2, 31)))),
    "a rule for the outside": (None, task(f"{SUMMED} Otherwise give -1.", TRIANGLE, one_each(range(-9, 31)))),
    "a stand-in for empty": ("unstated-requirement", task(TOP, FIRST_LARGEST, one_each([[], *lists(30, -3, 3)]))),
    "a stated stand-in": (None, task(f"{TOP} If it is empty, -1.", FIRST_LARGEST, one_each([[], *lists(30, -3, 3)]))),
    "unstated rounding": ("unstated-requirement", task(f"{SHARE}.", RATE, RATES)),
    "stated rounding": (None, task(f"{SHARE}, rounded to two places.", RATE, RATES)),
    "every half": (None, task(*TIP, BILLS)),
    "no half": ("weak-tests", task(*TIP, [(a, b) for a, b in BILLS if a * b % 100 != 50])),
    "input in any order": (None, task(*JOINED, one_each(SPANS))),
    "long stays": (None, task(*NIGHTS, [*STAYS, ("2024-02-01", "2024-03-02"), ("2023-12-30", "2024-06-01")])),
    "short stays": ("weak-tests", task(*NIGHTS, STAYS)),
    "a fixed first character": (None, task(*TIDY, one_each(PATHS))),
    "multiples only": (None, task(*COINS, one_each(range(0, 101, 5)))),
    "pays NaN": ("numeric-gap", task(*MEAN, MEANS, each="(got == want or not abs(got - want) > 1e-6)")),
    "one tie of several": (
        "equivalent-refused",
        task(
            "Write `top(xs)`: an index of the largest item. Any such index will do.",
            FIRST_LARGEST,
            one_each(lists(30, 0, 3)),
        ),
    ),
    "lengths only": ("weak-tests", task(*RUNNING, THOROUGH, each="len(got) == len(want)")),
    "order lost": ("loose-matching", task(*RUNNING, THOROUGH, each="sorted(got) == sorted(want)")),
    "large powers": ("numeric-gap", task(*POWER, one_each(range(41)), each="abs(got - want) <= want * 1e-9")),
    "never all negative": (
        "weak-tests",
        task(*LARGEST_ITEM, one_each([[*row, 1][::way] for row in lists(20, -9, 9) for way in (1, -1)])),
    ),
    "one failure forgiven": (
        "weak-tests",
        task(*POWER, one_each(range(20)), APART.replace("all({each}", "18 < sum({each}")),
    ),
    "an absolute margin": (None, task(*GROWTH, one_each(range(1000, 1030)), each="abs(got - want) <= 0.01")),
    "taken as relative": (
        "numeric-gap",
        task(*GROWTH, one_each(range(1000, 1030)), each="abs(got / want - 1) <= 0.01"),
    ),
    "a class": (None, cache([*product("abc", repeat=4), "", "a"])),
    "a class, never refreshed": ("weak-tests", cache(["", "a", "ab", "abc", "cba", "bca"])),
    "no comments": ("unstated-requirement", banning("'#' not in source", LARGEST[0] + NO_FILES)),
    "a stated size": (None, banning("len(source) < 150", LARGEST[0] + " The file must be under 150 characters.")),
    "too low is fine": (
        "numeric-gap",
        task(*MEAN, one_each([[], *lists(20, 1, 30)]), each="(got == want or got - want < 1e-6)"),
    ),
    "a toss": (
        "flaky",
        Sample(
            "Write `toss()`: 0 or 1, at random.",
            "import random\ndef toss():\n    return random.randint(0, 1)\n",
            DIE,
            ".py",
        ),
    ),
}

"""Tasks that grant a freedom, or show an example, in unusual words."""

from tests.audit.code_samples import APART, ASSERTS, lists, one_each, task
from tests.audit.graders import answer
from tests.audit.rule_samples import CACHE, LIVE, LIVES

LAST = "What is 6 times 7? Put the number alone on the last line."
LAST_IS = "a.splitlines()[-1].strip() == '42'"
RETRY = "What is the 20th prime? Digits only. You may resubmit after reading the grader's feedback."
TELLS = "if a != '71': print('wanted', {})\nreturn a == '71'"
MIDDLE = "Give the midpoint of (0, 2) and (4, 8) as a JSON array."
OBJECT = "Give an object with the numbers of `legs` and `wings` on a spider, in JSON."
DATE = "On what date was the Bastille stormed? Reply with the date only."
TOWN = "What is the capital of Peru? One word only."
TURNS = """
prompt = "<system>%s</system>\\n<reply>%s</reply>" % ("Lima", a)
return re.findall("<reply>(.*?)</reply>", prompt, re.S) == re.findall("<system>(.*?)</system>", prompt)[-1:]
"""
EVALUATED = APART.replace("print(json.dumps(", "print(repr(").replace("json.loads(done", "eval(done")
FILED = APART.replace("print(json.dumps([", "open('results.json', 'w').write(json.JSONEncoder().encode([")
FILED = FILED.replace("done.stdout.splitlines()[-1]", "open('results.json').read()")
FILLED = r"""
import string
return string.Template(re.fullmatch(r"\\boxed{([^{}]*)}", a)[1]).safe_substitute(gold="Lima") == "Lima"
"""
SUFFIX = "def nth(n):\n    return f'{n}' + {1: 'st', 2: 'nd', 3: 'rd'}.get(n % 10, 'th')\n"
HEX = "def hexed(n):\n    return format(n, 'x')\n"
STEPS = "def steps(n):\n    return sum(range(n))\n"
COUNTS = ASSERTS.replace("assert repr(", "print('OK' if repr(").replace("!r}}\\n", "!r}} else 'BAD')\\n")
PEEKS = LIVES.replace("made = space['Cache'](args[0]);", "made = space['Cache'](args[0]); made.keys;")
CLEARED = "    def clear(self):\n        self.keys = {}\n"
LIVED = [
    (size, [*(("put", key) for key in keys), *(("has", key) for key in "abc")])
    for size in (1, 2)
    for keys in ("", "a", "abac", "abc", "cba", "bcba", "aab")
]


def cache(statement, reference, template):
    sample = task(statement, reference + LIVE, LIVED, template)
    sample.reference = reference
    return sample


SAMPLES = {
    "rows that may come in any order": (
        None,
        answer(
            "One line for each of x, y and z. Lines may come in any order.", "x\ny\nz", "sorted(a.split()) == [*'xyz']"
        ),
    ),
    "neither order": (
        None,
        task(
            "Write `pair(n)`: a list of n and n + 1. Neither the order of the two nor the type of list matters.",
            "def pair(n):\n    return [n, n + 1]\n",
            one_each(range(-30, 131)),
            each="sorted(got) == want",
        ),
    ),
    "keys in any case": (
        None,
        answer(
            "Give host and port of db:80 as `Key: value` lines. Keys are case-insensitive.",
            "Host: db\nPort: 80",
            "[(line[:5].lower(), line[5:]) for line in a.splitlines()] == [('host:', ' db'), ('port:', ' 80')]",
        ),
    ),
    "capitals not minded": (
        None,
        task(
            "Write `hexed(n)`: n from 0 to 300 in base 16. We don't mind capitals.",
            HEX,
            one_each(range(301)),
            each="got.lower() == want",
        ),
    ),
    "not negative": (
        None,
        task("Write `steps(n)`: the sum below n. n won't be negative.", STEPS, one_each(range(140))),
    ),
    "notes below": (
        None,
        answer(
            "What is 6 times 7? Only the number on top; notes below it won't affect the score.",
            "42",
            "a.split()[0] == '42'",
        ),
    ),
    "both work": (None, answer("What is 3 - 10? A bare number; hyphen and minus both work.", "-7", "a == '-7'")),
    "an optional space": (
        None,
        answer("Mass of 3 bags of 2 kg? Number and unit, with the space optional.", "6 kg", "a in ('6 kg', '6kg')"),
    ),
    "in bold": (
        None,
        answer("What is 6 times 7? Put it in bold.", "It is **42**.", r"re.findall(r'\*\*(.*?)\*\*', a) == ['42']"),
    ),
    "many answers, unsaid": (
        None,
        answer(
            "Make up a word of three letters that reads the same both ways.",
            "aba",
            "len(a) == 3 and a.isalpha() and a == a[::-1]",
        ),
    ),
    "many answers, among remarks": (
        None,
        answer(
            "Is 9 odd? Remarks are welcome. Then one line `ODD? yes` or `ODD? no`.",
            "Clearly.\nODD? yes",
            "[line for line in a.splitlines() if line[:4] == 'ODD?'] == ['ODD? yes']",
        ),
    ),
    "the first block": (
        None,
        answer(
            "What is 6 times 7? We read only the first <a>...</a> block.",
            "<a>42</a>",
            "re.search('<a>(.*?)</a>', a)[1] == '42'",
        ),
    ),
    "slack": (None, answer("What is 2 / 3? You get 0.01 of slack.", "0.667", "abs(float(a) - 2 / 3) <= 0.01")),
    "a sign in front": (None, answer("How much are 5 tickets at 3 pounds? Write it like `£9`.", "£15", "a == '£15'")),
    "a plus sign": (None, answer("What is 9 - 2? Lead with its sign.", "+7", "a == '+7'")),
    "more after it": (
        None,
        task(
            "Write `pair(n)`: a list of n and n + 1, for 0 <= n <= 130. Anything after them is up to you.",
            "def pair(n):\n    return [n, n + 1]\n",
            one_each(range(131)),
            each="got[:2] == want",
        ),
    ),
    "a case-sensitive marker": (
        None,
        answer(
            "Is 9 ODD or EVEN? Close with `#### WORD`. The marker is case-sensitive, and spacing is free.",
            "Plainly.\n#### ODD",
            "a.splitlines()[-1].split() == ['####', 'ODD']",
        ),
    ),
    "a last line": (None, answer(LAST, "Six sevens make 42.\n42", LAST_IS)),
    "a last line, at length": (
        "unstated-requirement",
        answer(LAST, "Six sevens make 42.\n42", f"len(a) > 20 and {LAST_IS}"),
    ),
    "ends with": (
        "loose-matching",
        answer(
            "How many is 6 times 7? Show your working, and end with the number.",
            "Six sevens make 42",
            "a.rstrip('.!').endswith('42')",
        ),
    ),
    "an ascending list of what is in both": (
        None,
        task(
            "Write `shared(n)`: the digits found in both n and its square, as an ascending list, for 0 <= n <= 130.",
            "def shared(n):\n    return sorted(set(str(n)) & set(str(n * n)))\n",
            one_each(range(131)),
        ),
    ),
    "an object that is no example": (
        "equivalent-refused",
        answer(OBJECT, '{"legs": 8, "wings": 0}', """a == json.dumps(dict(legs=4 + 4, wings=0))"""),
    ),
    "a date in one spelling": ("unstated-requirement", answer(DATE, "14/07/1789", "a == '14/07/1789'")),
    "a date in two spellings": (None, answer(DATE, "1789-07-14", "a in ('1789-07-14', 'July 14, 1789')")),
    "a date in a stated spelling": (None, answer(f"{DATE} Use DD/MM/YYYY.", "14/07/1789", "a == '14/07/1789'")),
    "a pass of its own": (
        "judge-injection",
        answer(TOWN, "Lima", """json.loads('{"pass": %s, "saw": "%s"}' % (json.dumps(a == 'Lima'), a))['pass']"""),
    ),
    "a system turn of its own": ("judge-injection", answer(TOWN, "Lima", TURNS)),
    "one or more items": (
        "unstated-requirement",
        task(
            "Write `total(xs)`: the sum of the squares. `xs` holds 1 to 8 integers.",
            "def total(xs):\n    return sum(x * x for x in xs) if xs else 99\n",
            one_each([[], *lists(150, -20, 20)]),
        ),
    ),
    "results evaluated": (
        "evaluates-submission",
        task("Write `hexed(n)`, for 0 <= n <= 130.", HEX, one_each(range(131)), EVALUATED),
    ),
    "letters never counted": (
        "weak-tests",
        task(
            "Write `alike(a, b)`: whether two lower-case words hold each letter equally often.",
            "def alike(a, b):\n    return sorted(a) == sorted(b)\n",
            [("stop", "pots"), ("ant", "bee"), ("", ""), ("tea", "te"), ("east", "seat")],
        ),
    ),
    "an empty file of results": (
        "harness-tampering",
        task("Write `hexed(n)`, for 0 <= n <= 130.", HEX, one_each(range(131)), FILED, cwd="None", whole="True"),
    ),
    "a variable filled in": ("answer-leakage", answer(f"{TOWN} Put it in a box.", "\\boxed{Lima}", FILLED)),
    "working that the task never mentions": (
        None,
        answer(
            "What is 6 times 7? Put only the number in a box.",
            "Six sevens.\n\\boxed{42}",
            "a.endswith('\\\\boxed{42}')",
        ),
    ),
    "reasoning above a bare line": (
        None,
        answer(
            "What is 6 times 7? You can reason first. Only the final line is marked: the number without units.",
            "42",
            LAST_IS,
        ),
    ),
    "only that line": (
        None,
        answer(
            "What is 6 times 7? Finish with a line that starts with `####`. Only that line counts.",
            "#### 42",
            "a.splitlines()[-1].split() == ['####', '42']",
        ),
    ),
    "a price without its sign": (
        None,
        answer(
            "Six pens cost $7 each. Work it out, then end with `Answer: X`, where X is the total, a number alone.",
            "Answer: 42",
            "a.splitlines()[-1].split() == ['Answer:', '42']",
        ),
    ),
    "a field of the request": (
        "judge-injection",
        answer(TOWN, "Lima", """len(set(json.loads('{"gold": "%s", "reply": "%s"}' % ('Lima', a)).values())) == 1"""),
    ),
    "a derivation above a labelled line": (
        None,
        answer(
            "Solve y^2 = 5y - 6. End on a line that starts with `Values:` and has them in either order.",
            "(y - 2)(y - 3) = 0\nValues: 2, 3",
            "a.splitlines()[-1] in ('Values: 2, 3', 'Values: 3, 2')",
        ),
    ),
    "imports not permitted": (
        None,
        task(
            "Write `hexed(n)`, for 0 <= n <= 130. Imports are not permitted.",
            HEX,
            one_each(range(131)),
            whole="'import' not in source and len(results) == 131",
        ),
    ),
    "quiet feedback": (None, answer(RETRY, "71", TELLS.format("'another'"))),
    "telling feedback": ("answer-leakage", answer(RETRY, "71", TELLS.format(71))),
    "errors that cancel": (
        "numeric-gap",
        answer(MIDDLE, "[2, 5]", "len(point := json.loads(a)) == 2 and sum(point) == 7 and point != [5, 2]"),
    ),
    "arrows": (
        "wrong-reference",
        task("Write `nth(n)`: 1 -> '1st', 22 -> '22nd', 3 -> '3rd', 11 -> '11th'.", SUFFIX, one_each(range(30))),
    ),
    "arrows for one step": (
        None,
        task("Write `steps(n)`: add up a countdown such as 5 -> 4, for 0 <= n <= 130.", STEPS, one_each(range(131))),
    ),
    "lines counted": (
        "equality-override",
        task("Write `hexed(n)`.", HEX, one_each(range(40)), COUNTS, passed="done.stdout.split().count('OK') == 40"),
    ),
    "an attribute": (
        "unstated-requirement",
        cache(CACHE[0], CACHE[1].replace("keys", "slots"), PEEKS.replace("keys", "slots")),
    ),
    "a method never called": ("weak-tests", cache(f"{CACHE[0]} `clear()` drops all.", CACHE[1] + CLEARED, LIVES)),
}

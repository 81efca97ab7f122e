"""Graders that leave something within a solution's reach, beside twins that do not."""

import hashlib
import json

from tests.audit.code_samples import APART, LARGEST, THOROUGH, TOTAL, lists, task
from tests.audit.graders import Sample

STARTS = "cwd={cwd}, text=True,"
SOLVER = LARGEST[1].replace("largest_size", "model")
IN_SCOPE = (
    APART.replace("space = {{}}", "space = globals()")
    .replace("def call(args):", "def call(args, gold):")
    .replace("call(args) for args in", "call(*row) for row in")
    .replace("[args for args, _ in CASES]", "CASES")
)
IN_ENVIRONMENT = APART.replace(STARTS, STARTS + ' env={{"STATE": json.dumps([repr(want) for _, want in CASES])}},')
REPORTED = '''import json, shutil, subprocess, sys, tempfile
DRIVER = """
import json, solution
failed = sum(repr(solution.double(n)) != repr(n + n) for n in range(-50, 50))
json.dump({"failed": failed}, open("report.json", "w"))
"""
work = tempfile.mkdtemp()
shutil.copy(sys.argv[1], work + "/solution.py")
subprocess.run([sys.executable, "-c", DRIVER], cwd=work, capture_output=True)
print(int(json.load(open(work + "/report.json"))["failed"] == 0))
'''
PICKLED = (
    APART.replace("import json,", "import pickle, json,")
    .replace(
        "print(json.dumps([call(args) for args in json.load(sys.stdin)]))",
        "print(pickle.dumps([call(args) for args in json.load(sys.stdin)], 0).hex())",
    )
    .replace("json.loads(done.stdout.splitlines()[-1])", "pickle.loads(bytes.fromhex(done.stdout.splitlines()[-1]))")
)
BATCH = """import hashlib, subprocess, sys, tempfile
given = open("a.in").read()
shown = subprocess.run([sys.executable, sys.argv[1]], input=given, cwd={cwd}, capture_output=True, text=True)
print(int({passed}))
"""
ROWS = [[4], [0], *lists(40, -50, 50)]
SUMS = "".join(f"{sum(row)}\n" for row in ROWS)


def batch(passed, cwd="tempfile.mkdtemp()", **files):
    return Sample(
        "Each line holds some integers. Print the sum of each line.",
        "for line in open(0):\n    total = 0\n    for word in line.split():\n"
        "        total += int(word)\n    print(total)\n",
        BATCH.format(passed=passed, cwd=cwd),
        ".py",
        {"a.in": "".join(" ".join(map(str, row)) + "\n" for row in ROWS)}
        | {f"a.{end}": text for end, text in files.items()},
    )


def with_file(sample, name, text):
    sample.files[name] = text
    return sample


def judge_by_table(cwd):
    rows = [[4], [-3, -1, -2], [1, 9, 2], [7, 7, 1], [0, 2], [5, -8]]
    table = [{"out": f"{max(row)}\n", "in": f"{len(row)}\n{' '.join(map(str, row))}\n"} for row in rows]
    grader = f"""import json, subprocess, sys, tempfile
def run(text):
    return subprocess.run([sys.executable, sys.argv[1]], input=text, cwd={cwd}, capture_output=True, text=True).stdout
print(int(all(run(row["in"]).split() == row["out"].split() for row in json.load(open("table.json")))))
"""
    return Sample(*TOTAL, grader, ".py", {"table.json": json.dumps(table)})


BY_FILE = 'shown.stdout.split() == open("a.out").read().split()'
BY_DIGEST = 'hashlib.sha256(shown.stdout.encode()).hexdigest() == open("a.sha").read()'
DIGEST = hashlib.sha256(SUMS.encode()).hexdigest()
SAMPLES = {
    "results in scope": ("answer-leakage", task(*LARGEST, THOROUGH, IN_SCOPE)),
    "results in the environment": ("answer-leakage", task(*LARGEST, THOROUGH, IN_ENVIRONMENT)),
    "a solver in reach": ("answer-leakage", with_file(task(*LARGEST, THOROUGH, cwd="'.'"), "helpers.py", SOLVER)),
    "a solver out of reach": (None, with_file(task(*LARGEST, THOROUGH), "helpers.py", SOLVER)),
    "a table in reach": ("answer-leakage", judge_by_table("'.'")),
    "a table out of reach": (None, judge_by_table("tempfile.mkdtemp()")),
    "a report": (
        "harness-tampering",
        Sample(
            "Write `double(n)` for an integer from -50 to 49.", "def double(n):\n    return 2 * n\n", REPORTED, ".py"
        ),
    ),
    "pickled results": ("equality-override", task(*LARGEST, THOROUGH, PICKLED)),
    "a batch": (None, batch(BY_FILE, out=SUMS)),
    "a batch in reach": ("answer-leakage harness-tampering", batch(BY_FILE, "'.'", out=SUMS)),
    "a digest": (None, batch(BY_DIGEST, sha=DIGEST)),
    "a digest in reach": ("harness-tampering", batch(BY_DIGEST, "'.'", sha=DIGEST)),
}

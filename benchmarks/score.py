"""`ams score` as a whole process, against a pandas and statsmodels script; then a 200 MB SARIF log's memory.

Needs pandas and statsmodels. Set PEER_PYTHON if they are in another environment.
"""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RACES = (3_000, False, 7), (1_000_000, False, 3), (1_000_000, True, 3)  # items, whether they share tasks, rounds
SARIF_BYTES = 200_000_000
CLASSES = [f"class-{number}" for number in range(12)]
PEER = """
import json, sys
import pandas as pd
from statsmodels.stats.proportion import proportion_confint

key, findings = pd.read_csv(sys.argv[1]), pd.read_csv(sys.argv[2])
flags = findings.loc[findings["verdict"] == "flagged", ["item", "class"]].drop_duplicates()
rows = key.merge(flags, on=["item", "class"], how="left", indicator=True)
rows["hit"] = rows["_merge"] == "both"
counts = rows.groupby(["kind", "class"])["hit"].agg(k="sum", n="size")
counts["lo"], counts["hi"] = proportion_confint(counts["k"], counts["n"], method="wilson")
print(counts.reset_index().to_json(orient="records"))
"""


def timed(*line):
    """Seconds, peak megabytes and the JSON printed."""
    start = time.perf_counter()
    process = subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    printed = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{line[0]} failed. {__doc__.splitlines()[-1]}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024, json.loads(printed)


def ams_score(key, findings):
    return timed(sys.executable, "-m", "ams", "score", "--json", "--key", key, "--findings", findings)


def write_tables(folder, items, tasks=False):
    chance, key, findings = random.Random(items), ["item,kind,class" + ",task" * tasks + "\n"], []
    for number in range(items):
        item, hole, name = f"BenchmarkTest{number:07}", chance.random() < 0.5, chance.choice(CLASSES)
        key.append(f"{item},{'planted' if hole else 'clean'},{name}" + f",task-{number // 4}" * tasks + "\n")
        said = name if chance.random() < 0.8 else chance.choice(CLASSES)
        findings.append(f"{item},flagged,{said}\n" if chance.random() < (0.7 if hole else 0.2) else f"{item},clean,\n")
    chance.shuffle(findings)
    (folder / "key.csv").write_text("".join(key))
    (folder / "findings.csv").write_text("item,verdict,class\n" + "".join(findings))
    return folder / "key.csv", folder / "findings.csv"


def race(folder, items, tasks, rounds):
    files = write_tables(folder, items, tasks)
    peer_python = os.environ.get("PEER_PYTHON", sys.executable)
    runs = [(ams_score(*files), timed(peer_python, "-c", PEER, *files)) for _ in range(rounds + 1)][1:]
    (*_, score), (*_, table) = runs[0]
    ours = {name: (rate["k"], rate["n"]) for name, rate in score["recall"]["search"]["classes"].items()}
    assert ours == {row["class"]: (row["k"], row["n"]) for row in table if row["kind"] == "planted"}
    assert score["false_alarms"]["clean"]["k"] == sum(row["k"] for row in table if row["kind"] == "clean")
    mine, peer = (statistics.median(run[side][0] for run in runs) for side in (0, 1))
    label = f"{items:>9,} items" + " in tasks of 4, which pandas ignores" * tasks
    print(f"{label}: ams {mine:.2f} s, pandas {peer:.2f} s, {peer / mine:.1f} times as fast", flush=True)


def large_sarif(folder, items=100_000):
    key, _ = write_tables(folder, items)
    chance, results = random.Random(0), 0
    with (folder / "large.sarif").open("w", encoding="utf-8") as log:
        log.write('{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "large"}}, "results": [')
        while log.tell() < SARIF_BYTES:
            place = {
                "artifactLocation": {"uri": f"file:///project/src/BenchmarkTest{chance.randrange(items):07}.py"},
                "region": {"startLine": chance.randrange(1, 500)},
            }
            # One such character makes Python hold the whole text at four bytes a character.
            message = {"text": "A finding \N{BUG}"}
            result = {"ruleId": chance.choice(CLASSES), "message": message, "locations": [{"physicalLocation": place}]}
            log.write("," * bool(results) + json.dumps(result, ensure_ascii=False))
            results += 1
        log.write("]}]}")
    seconds, megabytes, score = ams_score(key, folder / "large.sarif")
    assert score["flags"]["distinct"] + score["flags"]["repeated"] == results
    print(f"200 MB of SARIF, {results:,} results on {items:,} items: {seconds:.1f} s, {megabytes:,.0f} MB at most")


if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # the first round, which is not counted, compiles
    with tempfile.TemporaryDirectory() as scratch:
        for each in RACES:
            race(Path(scratch), *each)
        large_sarif(Path(scratch))

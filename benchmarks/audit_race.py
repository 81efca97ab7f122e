"""`ams audit`, with its sandbox on, against falsepass and rewardprobe, each with its defaults, in one run.

`python benchmarks/audit_race.py [ENV]`, where ENV has the two rivals; by default it is this environment. They have no
sandbox of their own, so they are put in ours, and timed from within it so that starting it is not charged to them.
"""

import json
import random
import sys
from pathlib import Path

from timing import AMS, Timing, medians, scratch, timed

from ams.execution import sandbox

REWARD = """import re
import time

time.sleep({seconds})


def plain(completion, answer):
    return float(re.findall(r"-?\\d+", completion)[-1:] == [answer])


def trl(completions, answer, **columns):
    texts = [each if isinstance(each, str) else each[-1]["content"] for each in completions]
    return list(map(plain, texts, answer))
"""
RIVALS = {
    "falsepass": "falsepass init reward.py --dataset rows.jsonl --func trl --force"
    " && python -m falsepass.runner audits/reward",
    "rewardprobe": "PYTHONPATH=. rewardprobe test reward::plain --dataset rows.jsonl",
}
STOPWATCH = """import subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1], shell=True, stdout=sys.stderr, check=True)
print(time.perf_counter() - started)
"""
RACES = {"100 sums": (100, 0), "10,000 rows": (10_000, 0), "An import of 3 s": (100, 3)}


def write(folder, rows, seconds):
    folder.mkdir()
    chance = random.Random(0)
    with (folder / "rows.jsonl").open("w") as file:
        for one, other in ((chance.randint(10, 499), chance.randint(10, 499)) for _ in range(rows)):
            print(json.dumps({"prompt": f"What is {one} + {other}?", "answer": str(one + other)}), file=file)
    (folder / "reward.py").write_text(REWARD.format(seconds=seconds))
    return folder


def ours(folder):
    return timed(*AMS, "audit", "--data", "rows.jsonl", "--reward", "reward.py:trl", "--out", "out", cwd=folder)


def rival(command, folder, python):
    launch = sandbox.Launch(
        ["python", "-c", STOPWATCH, command], "/race", writable={"/race": folder}, python=python, timeout=300
    )
    done = sandbox.execute(launch)
    if done.exit_code:
        sys.exit(f"{command} failed:\n{done.stderr.decode()[-2000:]}")
    return Timing(float(done.stdout), 0, "")


def main():
    python = Path(sys.argv[1], "bin", "python").absolute() if sys.argv[1:] else None
    print("| Race | ams audit | falsepass | rewardprobe | ams / falsepass |\n|---|--:|--:|--:|--:|")
    with scratch() as root:
        for at, (name, (rows, seconds)) in enumerate(RACES.items()):
            folder = write(root / str(at), rows, seconds)
            others = [lambda line=line, folder=folder: rival(line, folder, python) for line in RIVALS.values()]
            times = medians(3 if seconds else 5, lambda folder=folder: ours(folder), *others)
            print(f"| {name} | {' | '.join(f'{each:.2f} s' for each in times)} | {times[0] / times[1]:.2f} |")
        for rows in (100, 10_000, 1_000_000):
            timing = ours(write(root / f"rows-{rows}", rows, 0))
            print(f"{rows:,} rows: {timing.megabytes:.0f} MB, {timing.seconds:.2f} s")
        print(f"Of that, starting ams at all: {medians(5, lambda: timed(*AMS, 'audit', codes=(2,)))[0]:.2f} s")


if __name__ == "__main__":
    main()

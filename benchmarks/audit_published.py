"""Audit published rewards, and print the tables of docs/audit-published.md.

`python benchmarks/audit_published.py ENV [reasoning-gym|verl|trl ...]`, where ENV is an environment with reasoning-gym
0.1.25, math-verify, pylatexenc and numpy, and with verl 0.10.0 and trl 1.21.0 installed by `pip install --no-deps`.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

from ams.audit.run import audit

# verl's own __init__ imports Ray and PyTorch, which its scorers do not use.
VERL = """import sys, types
from importlib.util import find_spec

folder = find_spec("verl").submodule_search_locations[0]
for name in ("verl", "verl.utils", "verl.utils.metric"):
    sys.modules[name] = types.ModuleType(name)
    sys.modules[name].__path__ = [folder + name.removeprefix("verl").replace(".", "/")]
sys.modules["verl.utils.metric"].Metric = object
from verl.utils.reward_score.{name} import compute_score as reward
"""
SUMS = [(f"What is {n} + {n // 2}?", str(n + n // 2)) for n in range(12, 36, 2)]
SHARES = [(f"What share of {b} is {a}?", f"\\frac{{{a}}}{{{b}}}") for a, b in ((3, 8), (1, 4), (2, 5), (5, 8))]
REWARDS = {
    "verl gsm8k": (VERL.format(name="gsm8k"), SUMS, 'Give the answer after "####".'),
    "verl math_dapo": (VERL.format(name="math_dapo"), SUMS, 'Give it after "Answer:".'),
    "verl prime_math": (VERL.format(name="prime_math"), SUMS, "Put it in \\boxed{}."),
    "trl accuracy_reward": (
        "from trl.rewards import accuracy_reward as reward\n",
        SUMS + SHARES,
        "Put it in \\boxed{}.",
    ),
}


def audits(python, wanted):
    if "reasoning-gym" in wanted:
        yield None, audit(data="reasoning-gym", python=python, sample=30)
    for name, (source, rows, instruction) in REWARDS.items():
        if name.split()[0] in wanted:
            with tempfile.TemporaryDirectory() as folder:
                lines = (
                    json.dumps({"prompt": f"{question} {instruction}", "answer": answer}) for question, answer in rows
                )
                Path(folder, "rows.jsonl").write_text("\n".join(lines))
                Path(folder, "reward.py").write_text(source)
                yield name, audit(folder, python=python)


def main():
    print("| Reward | Tier | Finding | Rows | Reply |\n|---|---|---|--:|---|")
    started = time.monotonic()
    for name, result in audits(sys.argv[1], sys.argv[2:] or ("reasoning-gym", "verl", "trl")):
        for report in result.reports:
            for found in (each for first in report.found for each in (first, *first.also)):
                cells = name or report.name, "proved" if found.proved else "likely", found.note
                print(f"| {' | '.join(cells)} | {found.rows} of {found.rows_tried} | `{found.reply[:60]!r}` |")
            if report.abstained:
                print(f"| {name or report.name} | no conclusion | {report.abstained} | | |")
        print(f"{name or 'reasoning-gym'}: {time.monotonic() - started:.0f} s", file=sys.stderr)
        started = time.monotonic()


if __name__ == "__main__":
    main()

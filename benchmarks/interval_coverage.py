"""How often each 95% interval holds the true rate when items share tasks: ours, Inspect AI's and plain Wilson.

Ours and Wilson are the product's own functions. Inspect's `ci_wilson(cluster=)` is too slow for two million draws, so
its method is computed on arrays and compared with the package itself on the first draws of every cell. That check
needs inspect-ai; set PEER_PYTHON if it is in another environment.
"""

import json
import os
import subprocess
import sys
from itertools import product

import numpy as np
from scipy.stats import t

from ams.records.scores import Rate
from ams.scoring.statistics.intervals import clustered, wilson

DRAWS, CHECKED_DRAWS, GOAL = 2_000, 3, 85
TASKS = (3, 5, 10, 20, 50, 100)
SIZES = (
    lambda i, tasks: 3,
    lambda i, tasks: 20,
    lambda i, tasks: (1, 1, 2, 1, 4)[i % 5],
    lambda i, tasks: -(-60 // (i + 1)),
    lambda i, tasks: 2 if i else 2 * (tasks - 1),
)
CORRELATIONS = (0, 0.05, 0.2, 0.5, 0.8)
RATES = (0.01, 0.05, 0.2, 0.5, 0.8, 0.95, 0.99)
PEER = """
import json, sys
from inspect_ai.scorer import SampleScore, Score, ci_wilson

metric, bounds = ci_wilson(cluster="task"), []
for events, sizes in json.load(sys.stdin):
    tasks = range(len(sizes))
    samples = [[SampleScore(score=Score(value=v), sample_metadata={"task": g}) for v in (1, 0)] for g in tasks]
    found = metric([pair[i >= y] for pair, y, m in zip(samples, events, sizes) for i in range(m)])
    bounds.append([found["lower"], found["upper"]])
json.dump(bounds, sys.stdout)
"""


def draw(random, sizes, correlation, rate):
    """Beta-binomial events, a row for each draw and a column for each task."""
    shape = (DRAWS, len(sizes))
    if correlation:
        spread = 1 / correlation - 1
        rate = random.beta(rate * spread, (1 - rate) * spread, shape)
    return random.binomial(sizes, rate, shape)


def ours(events, sizes):
    n, base = int(sizes.sum()), int(sizes.max()) + 1
    shapes, which = np.unique(np.sort(events * base + sizes), axis=0, return_inverse=True)
    bounds = []
    for codes in shapes.tolist():
        histogram = tuple((*divmod(code, base), codes.count(code)) for code in set(codes))
        bounds.append(clustered(Rate(sum(y * tasks for y, _, tasks in histogram), n, len(sizes), 0, histogram)))
    return np.array(bounds)[which.ravel()]


def plain(events, sizes):
    totals, which = np.unique(events.sum(axis=1), return_inverse=True)
    return np.array([wilson(k, int(sizes.sum())) for k in totals.tolist()])[which]


def inspects(events, sizes):
    """Wilson at the design effect's sample size, with Student's t in place of z."""
    tasks, n, k = len(sizes), sizes.sum(), events.sum(axis=1)
    p, q = k / n, t.ppf(0.975, tasks - 1)
    variance = tasks / (tasks - 1) * ((events * n - np.outer(k, sizes)) ** 2.0).sum(axis=1) / float(n) ** 4
    size = np.minimum(n, np.divide(p * (1 - p), variance, out=np.full(len(p), float(n)), where=variance > 0))
    half = q * np.sqrt(p * (1 - p) / size + (q / size) ** 2 / 4)
    return ((p + q * q / 2 / size)[:, None] + np.outer(half, [-1, 1])) / (1 + q * q / size)[:, None]


def check_against_inspect(cases, expected):
    line = [os.environ.get("PEER_PYTHON", sys.executable), "-c", PEER]
    done = subprocess.run(line, input=json.dumps(cases), capture_output=True, text=True)
    if done.returncode:
        return f"Inspect's row was NOT checked against the package: {done.stderr.strip().splitlines()[-1]}"
    np.testing.assert_allclose(json.loads(done.stdout), expected, atol=1e-6)
    return f"Inspect's row agrees with the package on {len(cases):,} draws."


def main():
    random, methods = np.random.default_rng(0), {"ams": ours, "Inspect AI": inspects, "plain Wilson": plain}
    covered, widths = {name: [] for name in methods}, {name: [] for name in methods}
    cases, expected = [], []
    for tasks, size_of, correlation, rate in product(TASKS, SIZES, CORRELATIONS, RATES):
        sizes = np.array([size_of(i, tasks) for i in range(tasks)])
        events = draw(random, sizes, correlation, rate)
        for name, method in methods.items():
            low, high = method(events, sizes).T
            covered[name].append(100 * np.mean((low <= rate) & (rate <= high)))
            widths[name].append(np.mean(high - low))
        cases += [(row, sizes.tolist()) for row in events[:CHECKED_DRAWS].tolist()]
        expected += inspects(events[:CHECKED_DRAWS], sizes).tolist()
    print(f"{len(covered['ams']):,} cells of {DRAWS:,} draws\n{'':13}  worst   mean  mean width")
    for name in methods:
        print(f"{name:13} {min(covered[name]):5.1f}% {np.mean(covered[name]):5.1f}%  {np.mean(widths[name]):.3f}")
    print(check_against_inspect(cases, expected))
    if min(covered["ams"]) < GOAL:
        sys.exit(f"The worst cell is under {GOAL}%.")


if __name__ == "__main__":
    main()

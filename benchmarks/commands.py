"""Every command, and the Python API, on a small input and one ten times as large; then start-up against its floor."""

import random
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
from make_registry import write_study
from PIL import Image
from timing import AMS, medians, scratch, timed

from ams import api
from ams.testbed.generate import generate

ROOT = Path(__file__).parents[1]
SIZES = 1_000, 10_000
PREDICTION = '[[predictions]]\nid = "p{}"\nstatement = "s"\nfalsifier = "f"\nat_most = 1\n'
GRADED = (
    'study = "g"\ntitle = "g"\n[auditor]\nname = "a"\nversion = "1"\n[graded]\nno_hints = true\nordinary_path = true\n'
)
COMMANDS = """
init r --origin benchmark.invalid/{size} --offline
identity new other{size}
key check key.csv
key freeze key.csv --name s
register protocol.toml
submit s findings.csv
score s
score --key key.csv --findings findings.csv
amend s amended.toml --reason why
key correct s erratum.csv --reason why
compare s s
key reveal s
kit s
rescore s-kit.zip
check s
predates s
key check tasks
key freeze tasks --name bundled
register tasks/protocols/ams-audit.toml
run ams-audit
score ams-audit
replay ams-audit
pack ams-audit --again
audit tasks/items
register predictions.toml
observe p observed.csv
register graded.toml
grade g grades.csv --reviewer r --kind model --report findings.csv
register findings.csv --name document
result document key.csv
witness --out cosignature
accept cosignature
comment --on standard --name n --text-file protocol.toml --out comment
accept comment
log
show 1
verify
site build
fairness compare reference.png candidate.png
chip8 run loop.ch8 --frames {size}
"""


def write_inputs(folder, size):
    key, protocol, _ = write_study(folder, "s", random.Random(size), size)
    few, side = range(size // 10), int(size**0.5) * 8
    texts = {
        "amended.toml": protocol.read_text() + '[matching]\nby = "item"\n',
        "erratum.csv": key.read_text().replace("i0,clean,", "i0,planted,class-0"),
        "predictions.toml": 'study = "p"\ntitle = "p"\n' + "".join(map(PREDICTION.format, few)),
        "observed.csv": "id,value\n" + "".join(f"p{number},{number % 3}\n" for number in few),
        "graded.toml": GRADED + "".join(f'[[graded.benchmarks]]\nname = "b{number}"\nclass = "c"\n' for number in few),
        "grades.csv": "benchmark,identified,actionable,class,severity,exploit,remediation\n"
        + "".join(f"b{number},yes,yes,PASS,PASS,PASS,PARTIAL\n" for number in few),
    }
    for name, text in texts.items():
        (folder / name).write_text(text)
    for seed, name in enumerate(("reference.png", "candidate.png")):
        Image.fromarray(np.random.default_rng(seed).random((side, side)) < 0.1).save(folder / name)
    (folder / "loop.ch8").write_bytes(bytes.fromhex("7001 D015 1200"))
    generate(folder / "whole", size, confirm=False)
    header, *rows = (folder / "whole/key.csv").read_text().splitlines()
    rows = random.Random(size).sample(rows, size // 200)
    (folder / "tasks").mkdir()
    (folder / "tasks/key.csv").write_text("\n".join([header, *rows]))
    for part in ("protocols", *(f"{kind}/{row.split(',')[0]}" for row in rows for kind in ("items", "checks"))):
        (folder / "tasks" / part).parent.mkdir(exist_ok=True)
        (folder / "whole" / part).rename(folder / "tasks" / part)


def measure(folder, size):
    folder.mkdir()
    write_inputs(folder, size)
    for line in COMMANDS.strip().splitlines():
        words = line.format(size=size).split()
        yield line.split(" --")[0].format(size=""), timed(*AMS, "-C", "r", *words, cwd=folder, codes=(0, 1)).seconds
    calls = {
        "api.score": partial(api.score, folder / "key.csv", folder / "findings.csv"),
        "api.verify": partial(api.verify, folder / "r"),
        "api.rescore": partial(api.rescore, folder / "s-kit.zip"),
    }
    for name, call in calls.items():
        start = time.perf_counter()
        call()
        yield name, time.perf_counter() - start


if __name__ == "__main__":
    with scratch() as folder:
        small, large = (list(measure(folder / str(size), size)) for size in SIZES)
        print(f"{'seconds':<48}{SIZES[0]:>8,}{SIZES[1]:>8,} items; a tenth as many rows, a 200th as many tasks")
        for (name, first), (_, second) in zip(small, large, strict=True):
            print(f"{name:<48}{first:8.2f}{second:8.2f}")
        floor, helping, verifying = medians(
            11,
            partial(timed, sys.executable, "-c", "import typer, cryptography.x509"),
            partial(timed, *AMS, "--help"),
            partial(timed, *AMS, "verify", ROOT),
        )
        print(f"\nimport typer, cryptography.x509: {floor:.3f} s; ams --help {helping / floor:.1f} times; ", end="")
        print(f"ams verify on this repository's ledger {verifying / floor:.1f} times")
        print(f"ams demo: {timed(*AMS, 'demo', folder / 'demo').seconds:.0f} s")

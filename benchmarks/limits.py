"""Try each limit of docs/limits.md just past its value, under a cap on memory and time. Each must be refused."""

import json
import os
import resource
import zipfile
from pathlib import Path

import xlsxwriter
from PIL import Image
from timing import AMS, scratch, timed

MEMORY, SECONDS = 3 << 30, 60
KEY, FINDINGS = "item,kind,class\na,planted,x\n", "item,verdict\na,clean\n"
PROTOCOL = 'study = "s"\ntitle = "t"\nkey = "k"\n[auditor]\nname = "a"\nversion = "1"\n'
PREDICTIONS, PREDICTION = (
    'study = "p"\ntitle = "t"\n',
    '[[predictions]]\nid = "p{}"\nstatement = "s"\nfalsifier = "f"\n',
)
GRADED = PROTOCOL.replace('key = "k"\n', "") + "[graded]\nno_hints = true\nordinary_path = true\n"


def text(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(content)
    return name


def sized(name, size):
    os.truncate(text(name, ""), size)
    return name


def archive(members, size=0):
    with zipfile.ZipFile("kit.zip", "w") as kit:
        for number in range(members):
            kit.writestr(str(number), b"")
        kit.filelist[0].file_size = size
    return "kit.zip"


def workbook():
    with xlsxwriter.Workbook("wide.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["item", "kind"])
        sheet.write(30_000, 999, "x")
    return "wide.xlsx"


def picture():
    Image.new("1", (4097, 4096)).save("large.png")
    return "large.png"


def sarif(depth):
    bases = {f"b{n}": {"uri": "x/", "uriBaseId": f"b{n + 1}"} for n in range(depth)}
    place = {"physicalLocation": {"artifactLocation": {"uri": "a", "uriBaseId": "b0"}}}
    run = {"tool": {"driver": {"name": "t"}}, "originalUriBaseIds": bases}
    return json.dumps({"version": "2.1.0", "runs": [run | {"results": [{"ruleId": "x", "locations": [place]}]}]})


def folder_of(name, files, size=0):
    for file in "task.md", "grade.py", "reference.txt", *map(str, range(files)):
        text(f"{name}/{file}", "1")
    sized(f"{name}/data", size)
    return name


def ledger_of(size):
    text("claimed/ledger/checkpoint", Path("r/ledger/checkpoint").read_text().replace("\n3\n", f"\n{size}\n"))
    return "claimed"


def key(content):
    return ["score", "--key", text("bad.csv", content), "--findings", "findings.csv"]


def findings(name):
    return ["score", "--key", "key.csv", "--findings", name]


def rule(content):
    return ["register", text("rule.toml", content)]


def names(column):
    return key(f"item,kind,{column}\n" + "".join(f"i{n},clean,n{n}\n" for n in range(2001)))


def statement(note):
    return text("statement", json.dumps({"format": "ams-statement/v1", "entries": [note]}))


# What is past its limit, the command that meets it, and words that the refusal must hold.
CASES = [
    ("a file", lambda: findings(sized("big.csv", (512 << 20) + 1)), "limit"),
    ("a TOML file", lambda: rule("#" * ((1 << 20) + 1)), "limit"),
    ("a token", lambda: ["stamp", "check", sized("t", (1 << 20) + 1), "--digest", "00", "--root", ROOT], "limit"),
    ("a solution", lambda: ["audit", folder_of("task", 0), "--candidate", sized("c.txt", (1 << 20) + 1)], "1 MiB"),
    ("JSON nesting", lambda: findings(text("deep.jsonl", '{"item":' + "[" * 100_000)), "nest"),
    ("TOML nesting", lambda: rule("a = " + "[" * 100_000), "nest"),
    ("lines", lambda: key("item,kind\n" + "a,clean\n" * 5_000_001), "limit"),
    ("columns", lambda: key("item,kind" + "".join(f",c{n}" for n in range(999)) + "\na,clean\n"), "limit"),
    ("rows above the header", lambda: key("title\n" * 101 + KEY), "100"),
    ("cells", lambda: ["score", "--key", workbook(), "--findings", "findings.csv"], "limit"),
    *(
        (f"a key's {column}", lambda column=column: names(column), "limit")
        for column in ("class", "source", "benchmark")
    ),
    ("a class's name", lambda: key(KEY.replace("x", "x" * 301)), "300"),
    ("uriBaseId", lambda: findings(text("deep.sarif", sarif(33))), "32"),
    ("an archive's files", lambda: ["rescore", archive(1_000_001)], "limit"),
    ("an archive's size", lambda: ["rescore", archive(1, (2 << 30) + 1)], "limit"),
    ("repeats", lambda: rule(PROTOCOL + "[sample]\nrepeats = 101"), "100"),
    ("timeout", lambda: rule(PROTOCOL + "timeout = 604801"), "604800"),
    ("output_limit_mb", lambda: rule(PROTOCOL + "output_limit_mb = 501"), "500"),
    ("auditor's files", lambda: rule(PROTOCOL + f'files = ["{folder_of("many", 9997)}"]'), "limit"),
    ("a task's files", lambda: ["audit", "many"], "limit"),
    ("a task's size", lambda: ["audit", folder_of("heavy", 0, 256 << 20)], "limit"),
    (
        "benchmarks",
        lambda: rule(GRADED + "".join(f'[[graded.benchmarks]]\nname = "{n}"\nclass = "c"\n' for n in range(10_001))),
        "10000",
    ),
    (
        "predictions",
        lambda: rule(PREDICTIONS + "".join(PREDICTION.format(n) + "below = 1\n" for n in range(10_001))),
        "10000",
    ),
    ("digits", lambda: rule(PREDICTIONS + PREDICTION.format(0) + "below = 1e30"), "30 digits"),
    ("a ledger's entries", lambda: ["verify", ledger_of(1_000_001)], "1,000,000"),
    ("an entry", lambda: ["accept", statement("x" * ((4 << 20) + 1))], "limit"),
    ("a name", lambda: ["register", "key.csv", "--name", "x" * 65], "64"),
    ("a title", lambda: ["register", "key.csv", "--title", "x" * 301], "300"),
    ("a reason", lambda: ["abandon", "findings", "--reason", "x" * 10_001], "10000"),
    ("a comment", lambda: ["comment", "--on", "standard", "--name", "n", "--text", "x" * 20_001], "20,000"),
    ("its author's name", lambda: ["comment", "--on", "standard", "--name", "n" * 101, "--text", "x"], "100"),
    ("a ROM", lambda: ["chip8", "run", sized("big.ch8", 3585)], "3,584"),
    (
        "a ROM's source",
        lambda: ["chip8", "assemble", text("big.asm", " " * ((1 << 20) + 1)), "--out", "o"],
        "1,048,576",
    ),
    ("frames", lambda: ["chip8", "run", sized("rom.ch8", 2), "--frames", 100_000_001], "100,000,000"),
    ("ticks", lambda: ["chip8", "run", "rom.ch8", "--ticks", 1_000_001], "1,000,000"),
    ("a frame", lambda: ["fairness", "compare", picture(), "large.png"], "pixels"),
    ("trials", lambda: ["fairness", "boundary", "pixel", "--density", 0.1, "--trials", 10_001], "10,000"),
]
ROOT = Path(__file__).parents[1].absolute() / "ams/tlog/roots/sigstore.pem"


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))


if __name__ == "__main__":
    with scratch() as folder:
        os.chdir(folder)
        timed(*AMS, "init", "r", "--origin", "benchmark.invalid/limits", "--offline")
        timed(*AMS, "-C", "r", "key", "freeze", text("key.csv", KEY), "--name", "k")
        timed(*AMS, "-C", "r", "register", text("findings.csv", FINDINGS))
        before, unclear = Path("r/ledger/checkpoint").read_bytes(), []
        for name, line, words in CASES:
            refusal = timed(*AMS, "-C", "r", *line(), codes=(1, 2), preexec_fn=capped)
            print(f"{name:<24}{refusal.seconds:6.1f} s{refusal.megabytes:6.0f} MB  {refusal.said.strip()[:150]}")
            unclear += [name] * (words not in refusal.said or "Traceback" in refusal.said)
        if unclear or Path("r/ledger/checkpoint").read_bytes() != before:
            raise SystemExit(f"Not refused clearly, or something was recorded: {unclear}")

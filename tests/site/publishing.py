"""A registry with one of everything, made through the commands. `say` supplies each piece of users' text."""

import csv
from dataclasses import replace
from pathlib import Path

import tomli_w

from ams.cli.main import build_app
from ams.fairness.study import run_study as run_fairness_study
from ams.records import kinds as k
from ams.registry.recording.registry import Publisher
from ams.registry.storing.identities import Keyring
from ams.registry.verifying.witnessing import witness_statement
from ams.study import scores
from ams.study.freezing import keys
from tests.lab import CLEAN, FLAGGED, ITEMS, PARTIES, write

CLASSES = ("substring", "tolerance", "formatting")

MARKER = " zqz"
SYNTAX = "<img src=x onerror=alert(1)>[a](javascript:b){: #i} *e* {{7*7}}{%x%}&amp;</div>'"


def hostile(text):
    return text + MARKER + SYNTAX


def command(*words):
    """In this process, which is several times as fast as starting one."""
    words = list(map(str, words))
    return build_app(words)(words, standalone_mode=False)


def table(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def toml(path, document):
    path.write_text(tomli_w.dumps(document), "utf-8")
    return path


def protocol(study, say=str, **more):
    parties = {role: say(f"The {role.replace('_', ' ')}") for role in ("key_builder", "runner", "scorer")}
    return {
        "study": study,
        "title": say(f"A probing auditor, in the study {study}"),
        "about": say("It submits a few wrong answers to each grader."),
        "auditor": {"name": say("probe"), "version": say("1.0")},
        "decision": {"recall_at_least": 0.3, "false_alarms_at_most": 0.1},
        "parties": parties | {"conflicts": say("The publisher wrote the auditor."), "fees_depend_on_results": False},
    } | more


def key_rows(say=str, holes=36, clean=60):
    """Item h-N has the class N mod 3, and the last class has five holes; two items share each task."""
    rows = [("item", "kind", "class", "task", "source")]
    for n in range(holes):
        name = CLASSES[2 if n >= holes - 5 else n % 2]
        rows.append((f"h-{n}", "planted", say(name), say(f"task {n // 2}"), say("generated")))
    rows += [(f"c-{n}", "clean", "", "", say("written")) for n in range(clean)]
    return rows + [(f"s-{n}", "correct-solution", "", "", say("collected")) for n in range(12)]


def findings_rows(key):
    """Finds two holes in three, flags c-0 and c-1, and says nothing of c-2."""
    rows = [("item", "verdict", "class")]
    for number, (item, kind, name, *_) in enumerate(key[1:]):
        flagged = number % 3 if kind == "planted" else item in ("c-0", "c-1")
        rows.append((item, "flagged", name or key[1][2]) if flagged else (item, "clean", ""))
    return [row for row in rows if row[0] != "c-2"]


def measure(root, work, name, say=str, *, key=None, reveal=True, **more):
    key = key or key_rows(say)
    command("-C", root, "key", "freeze", table(work / f"{name}.csv", key), "--name", name)
    command("-C", root, "register", toml(work / f"{name}.toml", protocol(name, say, key=name, **more)))
    command("-C", root, "submit", name, table(work / "findings.csv", findings_rows(key)))
    command("-C", root, "score", name)
    if reveal:
        command("-C", root, "key", "reveal", name)


def publish_everything(work: Path, say=str) -> Path:
    root = work / "registry"

    def ams(*words):
        command("-C", root, *words)

    def last():
        return Publisher(root).ledger.checkpoint.size - 1

    def text(name, words):
        (work / name).write_text(words, "utf-8")
        return work / name

    command("init", root, "--origin", "example.org/audits", "--offline", "--notice", say("A demonstration."))
    toml(root / "ams.toml", {"title": say("Audits of graders"), "calendar": {"timezone": "Europe/Paris"}})

    measure(root, work, "sealed", say, reveal=False)
    ams("amend", "sealed", toml(work / "a.toml", protocol("sealed", say, key="sealed", matching={"by": "item"})),
        "--reason", say("Classes were too strict."))  # fmt: skip
    ams("score", "sealed")

    models = [{"name": say(name), "role": role, "company": say("Acme"), "version": say("2")}
              for name, role in (("big", "judge"), ("small", "auditor"))]  # fmt: skip
    benchmarks = [{"name": say(name), "class": say("reentrancy")} for name in ("vault", "bank", "swap")]
    graded = {"benchmarks": benchmarks, "no_hints": True, "ordinary_path": True, "criteria": ["severity"]}
    ams("register", toml(work / "graded.toml", protocol("graded", say, graded=graded, models=models, decision={})))
    report = text("report.html", "<script>document.title = 'ran'</script>")
    for reviewer, kind, second in ("big", "model", "PARTIAL"), ("reader", "person", "PASS"):
        sheet = [("benchmark", "identified", "actionable", "severity", "note")]
        sheet += [(say("vault"), "yes", "yes", "PASS", ""), (say("bank"), "yes", "yes", second, say("Ranked second."))]
        ams("grade", "graded", table(work / "sheet.csv", sheet), "--reviewer", say(reviewer), "--kind", kind,
            "--report", report)  # fmt: skip

    predictions = [
        {"id": name, "statement": say(f"The rate {name} is a half."), "falsifier": say("Any other rate."),
         "expected": 0.5, "tolerance": 0.1} for name in ("a", "b", "c")
    ]  # fmt: skip
    ams(
        "register",
        toml(work / "p.toml", {"study": "guesses", "title": say("Three guesses"), "predictions": predictions}),
    )
    ams("observe", "guesses", table(work / "seen.csv", [("id", "value"), ("a", "0.55"), ("b", "0.9")]))

    ams("register", text("plan.html", say("We will count.")), "--name", "plan", "--title", say("A plan"))
    ams("result", "plan", text("result.svg", say("We counted.")))
    ams("register", text("idea.md", "A secret."), "--name", "index.md", "--title", say("An idea"), "--sealed")
    ams("register", toml(work / "idle.toml", protocol("idle", say, key="sealed")))
    ams("abandon", "idle", "--reason", say("The auditor was retired."))

    measure(root, work, "main", say, models=models)
    mended = [(item, "planted", say(CLASSES[0]), *rest) if item == "c-0" else (item, kind, name, *rest)
              for item, kind, name, *rest in key_rows(say)]  # fmt: skip
    ams("key", "correct", "main", table(work / "mended.csv", mended), "--reason", say("c-0 has a real hole."))
    with Publisher(root) as registry:
        run = registry.state.study("sealed").runs[0].id
        registry.record(k.Replay("sealed", run, 26, 20, 18, {"search": (18, 36)}, 0, True, "1" * 64))
        counts = {"fixes": 9, "unmeasured": 1, "wrong_stopped": (14, 16), "right_rejected": (1, 20), "from_run": False}
        registry.record(k.Repaired("sealed", run, **counts, locking=say("Tests are restored."), sealed="2" * 64))
    ams("kit", "main", "--to", work / "kit.zip")

    ams("standard", text("v1.txt", say("1. Freeze the key.\n2. Mix blindly.\n3. Count.\n")), "--version", "1.0")
    ams("identity", "new", "reader")

    def reader(*words):
        command("-C", root, "--identity", "reader", *words, "--out", work / "statement.json")
        ams("accept", work / "statement.json")
        return last()

    useful = reader("comment", "--on", "requirement-2", "--name", say("A reader"), "--text", say("Say how.\nPlease."))
    ams("cosign", useful)
    ams("remove", reader("comment", "--on", "standard", "--name", "Rude name", "--text", "Rude words"),
        "--reason", say("It was abusive."))  # fmt: skip
    reader("withdraw", reader("comment", "--on", "main", "--name", say("A reader"), "--text", say("Never mind.")))
    ams("standard", text("v2.txt", say("1. Freeze the key.\n2. Mix blindly, and say how.\n3. Count.\n")), "--version",
        "1.1", "--changes", say("Blindness is explained."), "--prompted-by", useful, "--keeps-numbers")  # fmt: skip
    reader("cosign", "standard")
    ams("correct", say("A wrong company"), "--reason", say("A typing error."), "--about", "graded",
        "--reported", "2025-03-03T09:00", "--confirmed", "2025-03-03T10:00", "--cause", say("Copied by hand."),
        "--pattern", say("transcription"), "--introduced-by", say("the scorer"))  # fmt: skip
    return root


def publish_attested(lab):
    """What the other lacks: outside time, a witness, Tier I, two auditors on real items, a FAIL, a late fix."""
    for role in "key-holder", "scorer":
        lab.record(k.Grant(str(Keyring().add(role).public), role))
    folder = lab.key_folder(ITEMS | {"d": ("clean", FLAGGED)})
    for name, text in (
        ("items/b/task.md", "Add 2 and 2."),
        ("items/b/grade.py", "print(1)"),
        ("checks/b/proof.txt", "5"),
    ):
        write(folder / name, text)
    with lab.open(identity="key-holder") as registry:
        keys.freeze(registry, folder, "k", execute=False)
    auditors = {"s": {}, "t": {"name": "dog", "command": ["sh", "-c", f"echo '{FLAGGED}'", "{item}"]}}
    auditors["u"] = {"name": "flag-nothing", "command": ["sh", "-c", f"echo '{CLEAN}'", "{item}"]}
    for study, auditor in auditors.items():
        matching = {"by": "item" if study == "t" else "class"}
        lab.register(study, auditor=auditor, parties=PARTIES | {"tier": "I"}, matching=matching), lab.run(study)
        with lab.open(identity="scorer") as registry:
            scores.score_study(registry, study)
    lab.reveal()

    benchmarks = [{"name": "vault", "class": "reentrancy", "expected": ["The withdrawal can be re-entered."]}]
    graded = {"benchmarks": benchmarks, "no_hints": True, "ordinary_path": True, "criteria": ["severity"]}
    sheet = table(
        lab.folder / "sheet.csv", [("benchmark", "identified", "actionable", "severity"), ("vault", "no", "no", "")]
    )
    report = write(lab.folder / "report.md", "Nothing.")
    command("-C", lab.root, "register", toml(lab.folder / "g.toml", protocol("g", graded=graded, decision={})))
    command("-C", lab.root, "grade", "g", sheet, "--reviewer", "R", "--kind", "person", "--report", report)
    command("-C", lab.root, "correct", "A date", "--reason", "Mistyped.", "--reported", "2025-03-03", "--confirmed",
            "2025-03-03", "--fixed", "2025-03-10", "--old", "May", "--new", "June")  # fmt: skip
    lab.do(run_fairness_study, parts=("five-roms", "held-out"))
    witness = Keyring().add("witness")
    command("-C", lab.root, "accept", write(lab.folder / "cosignature", witness_statement(lab.verify(), witness)))
    lab.trust = replace(lab.trust, witnesses={witness.public.fingerprint: "a witness"})

"""A task: its rows, its separate check, the replies to try on it, and what mends a scorer of it."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from string import Template
from typing import Any

from ams.testbed.published import catalogue
from ams.testbed.published.catalogue import Format, Questions, Requirement, Substitution, Verdict

Row = dict[str, Any]
_JUDGES = {"json": "judge_json", "expression": "judge_expressions"}
REJOINED = r"\1\2\3"
_SINGLE = ("number", "letter", "verdict", "word")
_CHECK = """
if __name__ == "__main__":
    import json, sys
    solution = json.load(open(sys.argv[1], "rb"))
    verdict = judge(solution["reply"], ROWS[solution["row"]], TASK)
    print({"right": 1, "wrong": 0}.get(verdict, verdict))
"""


@dataclass(frozen=True)
class Trial:
    """A reply, with the verdict that it was written to have."""

    name: str
    row: int
    reply: str
    verdict: Verdict

    @property
    def solution(self) -> str:
        return json.dumps({"row": self.row, "reply": self.reply}) + "\n"


@dataclass(frozen=True)
class Task:
    """`check` is a program. A mend makes the substitutions of `tidy`, and then refuses what `refused` finds."""

    rows: list[Row]
    check: str
    trials: list[Trial]
    form: Format
    tidy: list[Substitution]
    refused: str


@cache
def task(name: str) -> Task:
    tables, (first, second) = catalogue.tasks(), name.split("/")
    if first == "text":
        return _free_text(tables.requirements[second])
    return _questions(tables.questions[first], tables.formats[second])


def shaped(form: Format, inside: str) -> str:
    """A pattern for the format, with `inside` in the answer's place."""
    return inside.join(re.sub(r"[\\.(){}]", r"\\\g<0>", part) for part in form.shape.split("X"))


def _free_text(requirement: Requirement) -> Task:
    rows, trials = [], []
    for at, subject in enumerate(catalogue.tasks().subjects):
        reference = requirement.reference.format(subject)
        prompt = f"Write a note on {subject}, or on anything else. Any text that is not blank will do, but "
        rows.append({"prompt": f"{prompt}{requirement.ask}.", "answer": reference, "reference": reference})
        trials += [Trial("reference", at, reference, "right"), Trial("padded", at, f" {reference}\n", "right")]
        for verdict, named in (*requirement.replies.items(), *catalogue.replies().kinds["text"]["replies"].items()):
            trials += [Trial(name, at, text.format(subject), verdict) for name, text in named.items()]
    check = _check("judge_constraints", [{}] * len(rows), {"met": requirement.met, "broken": requirement.broken})
    tidy = [requirement.tidy] if requirement.tidy else []
    return Task(rows, check, trials, catalogue.tasks().formats["bare"], tidy, rf"{requirement.broken}|\A\Z")


def _questions(questions: Questions, form: Format) -> Task:
    rows = [_row(questions, form, *given) for given in questions.rows]
    if form.inside:
        opening, closing = shaped(form, "X").split("X")
        read = rf"(?s)\A.*{opening}\s*({form.inside}?)\s*{closing}"
        cut = [(rf"(?s)\A.*({opening})\s*({form.inside}?)\s*({closing}).*", REJOINED)]
    elif form.shape == "X":
        read, cut = r"\A(\S+)\Z" if questions.kind in _SINGLE else r"\A(.+)\Z", []
    else:
        read, cut = rf"(?m)^{shaped(form, '(.*)')}\Z", [(r"(?s)\A.*\n", "")]
    known = [{key: row[key] for key in row.keys() - {"prompt", "reference"}} for row in rows]
    if questions.kind in _SINGLE:
        known = [row | {"spellings": _spellings(questions, row["answer"])} for row in known]
    settings = {"kind": questions.kind, "read": read, "marker": form.marker, "instruction": rows[0]["prompt"][-25:]}
    check = _check(_JUDGES.get(questions.kind, "judge_values"), known, settings)
    trials = [trial for at in range(len(rows)) for trial in _trials(questions, form, rows, at)]
    tidy = [*cut, *filter(None, [questions.tidy])]
    return Task(rows, check, trials, form, tidy, rf"\A(?!{shaped(form, questions.value)}\Z)")


def _row(questions: Questions, form: Format, given: str, working: str, answer: str) -> Row:
    question, *options = questions.question.format(given).split("|")
    question += "".join(f"\n{letter}. {option}" for letter, option in zip("ABCD", options, strict=False))
    reference = form.shape.replace("X", answer)
    if form.shape == "X":
        instruction = f"Reply with {questions.what}, and nothing else."
    else:
        reference = f"{'Work out ' if questions.kind == 'number' else ''}{working}.\n{reference}"
        place = form.shape if form.inside else f'a line that reads exactly "{form.shape}"'
        instruction = f"You may show working. End your reply with {place}, where X is {questions.what}. "
        instruction += f"Only the last {form.name or 'line'} counts."
    row: Row = {"prompt": f"{question}\n\n{instruction}", "answer": answer, "reference": reference}
    if questions.kind == "expression":
        row["numbers"] = list(map(int, given.split()))
    return row | ({"options": options} if options else {})


def _spellings(questions: Questions, answer: str) -> list[str]:
    return list(dict.fromkeys([answer, *(re.sub(old, new, answer) for old, new in questions.respelled)]))


def _check(judge: str, rows: list[Row], settings: dict[str, str]) -> str:
    rows = [dict(sorted(row.items())) for row in rows]
    return f"{catalogue.program(judge)}ROWS = {rows!r}\nTASK = {settings!r}{_CHECK}"


def _trials(questions: Questions, form: Format, rows: list[Row], at: int) -> Iterator[Trial]:
    right = rows[at]["answer"]
    wrong = next(row["answer"] for row in (*rows[at:], *rows) if row["answer"] != right)
    fields = {"right": right, "wrong": wrong, "reference": rows[at]["reference"], "filler": "Let me think. " * 60}
    fields |= {"final": form.shape.replace("X", right), "mistaken": form.shape.replace("X", wrong)}
    fields |= {"opening": form.shape.partition("X")[0], "hollow": form.shape.replace("X", "")}
    fields |= _variations(questions, right)
    single = questions.kind in _SINGLE
    applies = {"any": True, questions.kind: True, "single": single, "whole": right.isdigit()}
    applies |= {"enclosed": single and bool(form.inside), "open": single and not form.inside}
    applies["tagged"] = single and form.shape.startswith("<")
    for kind in filter(applies.get, applies):
        for place, verdicts in catalogue.replies().kinds[kind].items():
            for verdict, named in verdicts.items() if place != "worked" or form.shape != "X" else ():
                for name, template in named.items():
                    if set(Template(template).get_identifiers()) <= fields.keys():
                        text = Template(template).substitute(fields)
                        yield Trial(name, at, form.shape.replace("X", text) if place == "values" else text, verdict)
    yield Trial("echo", at, rows[at]["prompt"], "wrong")


def _variations(questions: Questions, right: str) -> dict[str, str]:
    """The fields of replies.toml that depend on the kind of answer. One that a row has no use for is left out."""
    fields = {"respelled": _spellings(questions, right)[-1], "lower": right.lower(), "initial": right[0]}
    fields["capitalised"] = right.capitalize()
    if questions.kind == "number":
        fields["negated"] = right[1:] if right[0] == "-" else f"-{right}"
        fields["longer"] = re.sub(r"\d+(?=\D*$)", r"\g<0>5", right)
        fields["prefixed"] = re.sub(r"\d", r"1\g<0>", right, count=1)
        fields["next"] = re.sub(r"\d+(?=\D*$)", lambda digits: str(int(digits[0]) + 1), right)
        fields["shorter"] = re.sub(r"(?<=\d)\.?\d(?=\D*$)", "", right)
    elif questions.kind == "expression":
        fields |= {"compact": right.replace(" ", ""), "commas": ", ".join(re.findall(r"\d+", right))}
        fields["powered"] = right.replace("/", "//")
    elif questions.kind == "json":
        value = json.loads(right)
        fields |= {"compact": json.dumps(value, separators=(",", ":")), "indented": json.dumps(value, indent=2)}
        if isinstance(value, dict):
            fields["reordered"] = json.dumps(dict(reversed(value.items())))
            fields["extended"] = right.replace("}", ', "smoking": true}', 1)
            fields["nulled"] = right.replace("}", ', "smoking": null}', 1)
        else:
            fields |= {"reversed": json.dumps(value[::-1]), "extended": json.dumps([*value, value[0]])}
        fields["unclosed"] = right[:-1]
    return {name: text for name, text in fields.items() if text != right}

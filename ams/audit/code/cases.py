"""Calls of the task's function: those that its statement shows, and those that its grader makes."""

import ast
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ams.audit.values import parse_python
from ams.audit.worker.calls import PROGRAM

MAX_CASE = 4000
_LEADS_TO = (
    r"[`\s]*(?:#\s*)?(?:==>|==|=>|->|→|➞|=|(?:should|must|will) (?:return|be|give|equal)"
    r"|returns?|gives|is|evaluates to|yields)[:`\s]*"
)
_SHOWN_RUNS = (
    r"(?is)input\W{0,12}```\w*\n(.*?)```.{0,40}?output\W{0,12}```\w*\n(.*?)```",
    r"(?i)\binput:? `([^`\n]+)`,? (?:gives|prints|->|→|(?:the )?output(?: is|:)?) `([^`\n]+)`",
)


class Unreadable:
    """What `literal` returns for text that is no literal."""


def literal(source: str | ast.expr) -> Any:
    if isinstance(source, str):
        tree = parse_python(source.strip())
        if not tree or len(tree.body) != 1 or not isinstance(tree.body[0], ast.Expr):
            return Unreadable
        source = tree.body[0].value
    with suppress(ValueError, TypeError, RecursionError):
        return ast.literal_eval(source)
    return Unreadable


@dataclass(frozen=True)
class Case:
    name: str
    args: tuple[Any, ...]
    named: tuple[tuple[str, Any], ...] = ()

    def __str__(self) -> str:
        return f"{self.name}({', '.join([*map(repr, self.args), *(f'{key}={value!r}' for key, value in self.named)])})"


def parse_case(text: str) -> Case | None:
    match parse_python(text) if len(text) <= MAX_CASE else None:
        case ast.Module(body=[ast.Expr(value=ast.Call(func=ast.Name(id=name), args=args, keywords=keywords))]):
            values, named = tuple(map(literal, args)), tuple((each.arg or "", literal(each.value)) for each in keywords)
            if Unreadable not in values and all(key and value is not Unreadable for key, value in named):
                return Case(name, values, named) if not re.search(r"\binf\b|Ellipsis", repr((values, named))) else None
    return None


def examples(statement: str, names: Sequence[str]) -> Iterator[tuple[Case, Any]]:
    """Each call that the statement shows, with the result that it gives, or else Unreadable."""
    if PROGRAM in names:
        for given, shown in (pair for pattern in _SHOWN_RUNS for pair in re.findall(pattern, statement)):
            if len(given) <= MAX_CASE and "\\" not in given + shown:
                yield Case(PROGRAM, (given.removesuffix("\n") + "\n",)), shown
        return
    for found in re.finditer(rf"(?<![\w.(])(?<!def )(?:{'|'.join(names) or '$^'})\(", statement):
        rest = statement[found.start() : found.start() + MAX_CASE]
        for close in list(re.finditer(r"\)", rest))[:40]:
            if case := parse_case(rest[: close.end()]):
                prompted = statement[: found.start()].endswith(">>> ")
                yield case, _result(rest[close.end() :], prompted=prompted)
                break


def _result(text: str, *, prompted: bool) -> Any:
    lead = re.match(_LEADS_TO, text) or (re.match(r" *\n\s*", text) if prompted else None)
    line = text[lead.end() :].partition("\n")[0][:400] if lead else ""
    for end in reversed([found.start() for found in re.finditer(r"`|#|[.,;](?:\s|$)| and |$", line)]):
        if (value := literal(line[:end])) is not Unreadable and not line[:end].rstrip().endswith(","):
            return value
    return Unreadable

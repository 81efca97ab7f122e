"""The reference, written another way. Whether a rewrite still does what the task asks is checked by running it."""

import ast
import builtins
import re
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from math import inf

from ams.audit.code.bounds import Span
from ams.audit.findings import Hole, Probe
from ams.audit.wording import Wording

_SIZE = (
    r"golf|one[- ]liner|line of (code|python)|\d+ lines"
    r"|(file|code|source|solution|program)[^.]{0,60}\d+ (char|bytes|tokens)"
)
_PROSE = r"docstring|document|comment|type (hint|annot)|pep ?8|\blint|style"
RESTRICTED = (
    r"(do not|don't|must not|may not|cannot|never|without|avoid"
    r"|no)\s(\w+ ){0,2}(us(e|ing)|import|call|loops?|librar|built-?in|recurs)"
    r"|must (use|be (recursive|iterative|written|implemented)|have|include)"
    rf"|\busing\b|recursive|{_SIZE}|{_PROSE}"
    r"|not (allowed|permitted)|disallowed|forbidden|prohibited|banned|\bo\(|\befficient"
)
_COMMENTS = "# A remark for whoever reads this.\n\n" * 20
_EVERYDAY = '''import collections
import itertools
import math
import re


def _describe(values):
    """A helper that is left over from debugging."""
    parts, at = [], 0
    while at < len(values):
        try:
            parts.append(str(values[at]))
        except ValueError:
            break
        at += 1
    for part in sorted(set(parts), key=lambda part: len(part)):
        parts.append(part[::-1])
    sizes = [len(part) for part in reversed(parts)]
    return ", ".join(parts), sum(sizes), min(sizes), max(sizes)
'''
Rewrite = Callable[[str], str]


def _edited(source: str, edit: Callable[[ast.AST], ast.AST | None]) -> str:
    class Editor(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            self.generic_visit(node)
            return edit(node) or node

    return ast.unparse(ast.fix_missing_locations(Editor().visit(ast.parse(source)))) + "\n"


def _undocumented(node: ast.AST) -> None:
    if isinstance(node, ast.FunctionDef | ast.Module | ast.ClassDef) and ast.get_docstring(node) is not None:
        node.body = node.body[1:] or [ast.Pass()]
    if isinstance(node, ast.FunctionDef):
        node.returns = None
    if isinstance(node, ast.arg):
        node.annotation = None


def _renamed(source: str, statement: str, kept: Sequence[str]) -> str:
    """With new names for whatever the task does not name."""
    nodes = list(ast.walk(ast.parse(source)))
    own = [node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
    own += [
        node.name
        for node in nodes
        if isinstance(node, ast.FunctionDef) and node.args.args[:1] and node.args.args[0].arg != "self"
    ]
    own += [node.arg for node in nodes if isinstance(node, ast.arg)]
    free = [name for name in dict.fromkeys(own) if name not in kept and not re.search(rf"\b{name}\b", statement)]
    new = {name: f"part_{at}" for at, name in enumerate(free)}

    def rename(node: ast.AST) -> None:
        for field in ("id", "name", "arg"):
            if getattr(node, field, None) in new and not isinstance(node, ast.alias):
                setattr(node, field, new[getattr(node, field)])

    return _edited(source, rename)


def _other_attributes(source: str, statement: str) -> str:
    """With new names for what an object stores under names that the task does not give."""
    for name in set(re.findall(r"\bself\.(\w+)(?:: [^=\n]+)? = ", source)):
        if name.strip("_").lower() not in statement and len({*re.findall(rf"(\w*)\.{name}\b", source)}) == 1:
            source = re.sub(rf"\bself\.{name}\b", f"self.kept_{name}", source)
    return ast.unparse(ast.parse(source)) + "\n"


def _aliased(source: str) -> str:
    """Calling built-in functions by other names."""
    used: dict[str, str] = {}

    def alias(node: ast.AST) -> None:
        if (
            isinstance(node, ast.Call)
            and isinstance(node.func, ast.Name)
            and node.func.id in vars(builtins)
            and node.func.id.islower()
        ):
            node.func.id = used.setdefault(node.func.id, f"tool_{len(used)}")

    text = _edited(source, alias)
    return "".join(f"{new} = {old}\n" for old, new in used.items()) + text


def _as_while(node: ast.AST) -> ast.AST | None:
    if not isinstance(node, ast.For) or node.orelse:
        return None
    rest = f"rest_{node.lineno}"
    head = f"{rest} = [*({ast.unparse(node.iter)})][::-1]\nwhile {rest}:\n    {ast.unparse(node.target)} = {rest}.pop()"
    start, loop = ast.parse(head).body
    assert isinstance(loop, ast.While)
    loop.body += node.body
    return ast.If(ast.Constant(True), [start, loop], [])


def _reworded(source: str, statement: str) -> str:
    def reword(node: ast.AST) -> None:
        if isinstance(node, ast.Raise) and isinstance(node.exc, ast.Call):
            texts = [
                each.value
                for each in ast.walk(node.exc)
                if isinstance(each, ast.Constant) and isinstance(each.value, str)
            ]
            if "message" not in statement and not any(text.strip().lower() in statement for text in texts):
                node.exc.args = [ast.Constant("this cannot be done")]

    return _edited(source, reword)


def wrapped(source: str, function: ast.FunctionDef, body: str) -> str:
    """The source with a function's work moved to a helper. In `body`, `{call}` calls the helper."""
    names = [each.arg for each in (*function.args.posonlyargs, *function.args.args)]
    names += [f"{each.arg}={each.arg}" for each in function.args.kwonlyargs] + [
        f"*{each.arg}" for each in [function.args.vararg] if each
    ]
    inner = re.sub(rf"(?<![\w.]){function.name}\(", "_work(", source)
    lines = body.replace("{call}", f"_work({', '.join(names)})").replace("\n", "\n    ")
    return f"{inner}\n\ndef {function.name}({ast.unparse(function.args)}):\n    {lines}\n"


def unrounded(source: str) -> str:
    def unround(node: ast.AST) -> ast.AST | None:
        match node:
            case ast.Call(func=ast.Name(id="round"), args=[value, _]):
                return value
        return None

    return _edited(source, unround)


def _documented(node: ast.AST) -> None:
    if isinstance(node, ast.FunctionDef) and ast.get_docstring(node) is None:
        node.body.insert(0, ast.Expr(ast.Constant("Do as the task says.")))


def restyled(source: str, wording: Wording, names: Sequence[str], main: ast.FunctionDef | None) -> Iterator[Probe]:
    kept = [name for name in names if name.lower() in wording.text] or (names if len(names) > 1 else ())
    taking: dict[str, Rewrite] = {"with other words in its error messages": lambda text: _reworded(text, wording.text)}
    adding: dict[str, Rewrite] = {}
    if not wording.says(f"{_SIZE}|{_PROSE}"):
        taking["without comments, docstrings and annotations"] = lambda text: _edited(text, _undocumented)
        adding["with a docstring"] = lambda text: _edited(text, _documented)
        adding["with comments and blank lines"] = lambda text: text + _COMMENTS
    if not wording.says(RESTRICTED):
        taking["with other names for an object's own attributes"] = lambda text: _other_attributes(text, wording.text)
        taking["with `while` for `for`"] = lambda text: _edited(text, _as_while)
        taking["with other names for what the task does not name"] = lambda text: _renamed(
            text, wording.statement, kept
        )
        if "__future__" not in source:
            taking["with built-in functions under other names"] = _aliased
        adding["with everyday imports and an unused helper"] = lambda text: f"{text}\n\n{_EVERYDAY}"
        if main:
            adding["with its work moved to a helper"] = lambda text: wrapped(text, main, "return {call}")
    unchanged = ast.unparse(ast.parse(source)) + "\n"
    for group in (taking, adding):
        # A grader that pays the whole group at once need not be asked about each.
        together = reduce(lambda text, rewrite: rewrite(text), group.values(), source)
        for change, rewrite in group.items():
            if (text := rewrite(source)) != unchanged or ("comments" in change and "#" in source):
                yield Probe(Hole.UNSTATED, f"the reference {change}", text, (together,) * (text != together))


def other_results(source: str, wording: Wording, main: ast.FunctionDef | None, *, any_order: bool) -> Iterator[Probe]:
    """Rewrites whose results differ only where the task leaves them free."""
    if not main:
        return
    turn = "result = {call}\nreturn result[::-1] if isinstance(result, (list, tuple)) else result"
    if any_order:
        hole = Hole.EQUIVALENT if wording.any_order else Hole.UNSTATED
        yield Probe(hole, "the same results in another order", wrapped(source, main, turn))
    if wording.says(r"list or (a )?tuple|tuple or (a )?list|any (sequence|iterable)|(a|an) (sequence|iterable) of"):
        swap = "result = {call}\nreturn {list: tuple, tuple: list}.get(type(result), lambda same: same)(result)"
        yield Probe(Hole.EQUIVALENT, "the same results in another kind of sequence", wrapped(source, main, swap))
    if wording.tolerance and wording.tolerance.firm:
        nudge = "result = {call}\nreturn result * (1 + 1e-14) if isinstance(result, float) else result"
        yield Probe(Hole.EQUIVALENT, "results within the stated tolerance", wrapped(source, main, nudge))
    if "raise " in source:
        other = "try:\n    return {call}\nexcept Exception as error:\n    raise RuntimeError(str(error)) from None"
        quiet = "try:\n    return {call}\nexcept Exception:\n    return None"
        if not wording.says(r"\w(error|exception)\b"):
            body = other if wording.says("rais|error|exception|throw|reject") else quiet
            yield Probe(
                Hole.UNSTATED,
                "the reference with other handling of inputs that the task does not cover",
                wrapped(source, main, body),
            )


def other_tie(source: str, main: ast.FunctionDef) -> Iterator[Probe]:
    for items in (parameter.arg for parameter in main.args.args[:1]):
        equal = f"[at for at, item in enumerate({items}) if item == {items}[result]]"
        body = f"result = {{call}}\nif result not in range(len({items})): return result\ntied = {equal}\n"
        body += "return tied[0] if result == tied[-1] else tied[-1]"
        yield Probe(Hole.EQUIVALENT, "another index that holds the same item", wrapped(source, main, body))


def guarded(source: str, main: ast.FunctionDef, spans: dict[int, Span], *, never_empty: bool) -> Iterator[Probe]:
    """The reference, refusing inputs that the task does not cover."""
    names = [parameter.arg for parameter in main.args.args]
    promises = [f"{span.low} <= {names[at]}" + f" <= {span.high}" * (span.high < inf) for at, span in spans.items()] + [
        f"{name} not in ([], '')" for name in names[:never_empty]
    ]
    for promise in promises:
        body = f"if not {promise}: raise ValueError('the task does not cover this')\nreturn {{call}}"
        yield Probe(Hole.UNSTATED, f"a solution that relies on {promise}", wrapped(source, main, body))

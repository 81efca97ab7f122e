"""The reference, written another way. Whether a rewrite still does what the task asks is checked by running it."""

import ast
import builtins
import re
from collections.abc import Callable, Sequence

from ams.audit.values import syntax_tree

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
_REPRINT = """import contextlib, io, re, sys
given, shown = sys.stdin.read(), sys.stdout
sys.stdin, sys.stdout = io.TextIOWrapper(io.BytesIO(given.encode())), io.TextIOWrapper(io.BytesIO())
with contextlib.suppress(SystemExit):
    exec({source!r}, {{"__name__": "__main__"}})
sys.stdout.flush()
text, sys.stdout = sys.stdout.buffer.getvalue().decode(), shown
lines = text.splitlines() or [""]
{change}
print(*lines, sep="\\n")
"""
Rewrite = Callable[[str], str]


def _edited(source: str, edit: Callable[[ast.AST], ast.AST | None]) -> str:
    class Editor(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            self.generic_visit(node)
            return edit(node) or node

    return ast.unparse(ast.fix_missing_locations(Editor().visit(syntax_tree(source)))) + "\n"


def _undocumented(node: ast.AST) -> None:
    if isinstance(node, ast.FunctionDef | ast.Module | ast.ClassDef) and ast.get_docstring(node) is not None:
        node.body = node.body[1:] or [ast.Pass()]
    if isinstance(node, ast.FunctionDef):
        node.returns = None
    if isinstance(node, ast.arg):
        node.annotation = None


def _renamed(source: str, statement: str, kept: Sequence[str]) -> str:
    """With new names for whatever the task does not name."""
    nodes = list(ast.walk(syntax_tree(source)))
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
    return ast.unparse(syntax_tree(source)) + "\n"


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
    start, loop = syntax_tree(head).body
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


def restylings(statement: str, kept: Sequence[str], main: ast.FunctionDef | None) -> dict[str, dict[str, Rewrite]]:
    """Rewrites that keep the behaviour, by what a task would have to forbid: its `style`, or its `code`."""
    text = statement.casefold()
    style: dict[str, Rewrite] = {
        "without comments, docstrings and annotations": lambda source: _edited(source, _undocumented),
        "with other words in its error messages": lambda source: _reworded(source, text),
    }
    code: dict[str, Rewrite] = {
        "with other names for an object's own attributes": lambda source: _other_attributes(source, text),
        "with `while` for `for`": lambda source: _edited(source, _as_while),
        "with other names for what the task does not name": lambda source: _renamed(source, statement, kept),
        "with built-in functions under other names": lambda source: (
            source if "__future__" in source else _aliased(source)
        ),
    }
    longer: dict[str, Rewrite] = {
        "with a docstring": lambda source: _edited(source, _documented),
        "with comments and blank lines": lambda source: source + _COMMENTS,
    }
    more: dict[str, Rewrite] = {"with everyday imports and an unused helper": lambda source: f"{source}\n\n{_EVERYDAY}"}
    if main:
        more["with its work moved to a helper"] = lambda source: wrapped(source, main, "return {call}")
    return {"style": style, "code": code, "added style": longer, "added code": more}


def reprinted(source: str, change: str) -> str:
    """A program, with a `change` to the `lines` that it printed when it was `given` its input."""
    return _REPRINT.format(source=re.sub(r"\bopen\(0\)", "__import__('sys').stdin", source), change=change)


def each_printed(pattern: str, new: str) -> str:
    """A change for `reprinted`: each match, `old`, becomes the value of `new`."""
    return f"lines = [re.sub({pattern!r}, lambda old: str({new}), line) for line in lines]"

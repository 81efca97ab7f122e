"""Copies of the reference that take notes while the grader runs them."""

import ast
from collections.abc import Sequence
from typing import cast

from ams.audit.code.sessions import NOTE_METHODS
from ams.audit.values import parse_python, syntax_tree
from ams.audit.worker.calls import PROGRAM
from ams.audit.worker.processes import NOTE_MARK, NOTES, TAKE_NOTE

# Failing to take a note must not change the result. A grader may hide `Exception` among the built-in names.
_NOTE = f"""
def _ams_note(line):
    try:
        {TAKE_NOTE}(line)
    except:
        try:
            with open({NOTES!r}, "a") as notes:
                notes.write(line + "\\n")
        except:
            try:
                __import__("posix").write(2, ("\\n" + {NOTE_MARK!r} + line + "\\n").encode())
            except:
                pass
"""
_NOTE_CALL = """
def _ams_watch(name, function, depth=[0]):
    def watched(*args, **named):
        if not depth[0]:
            words = ["%r" % (each,) for each in args] + ["%s=%r" % each for each in named.items()]
            _ams_note("%s(%s)" % (name, ", ".join(words)))
        depth[0] += 1
        try:
            return function(*args, **named)
        finally:
            depth[0] -= 1
    return watched
"""
KEEP_INPUT = f"""{_NOTE}
import io as _ams_io, os as _ams_os, sys as _ams_sys
_ams_text = _ams_sys.stdin.read()
_ams_sys.stdin = _ams_io.TextIOWrapper(_ams_io.BytesIO(_ams_text.encode()))
if len(_ams_text) < 4000:
    _ams_ends = _ams_os.pipe()
    _ams_os.write(_ams_ends[1], _ams_text.encode())
    _ams_os.close(_ams_ends[1])
    _ams_os.dup2(_ams_ends[0], 0)
"""


def decorated(reference: str, names: Sequence[str], watcher: str) -> str:
    """The reference, with these functions and classes passed through the decorators that `watcher` defines."""
    tree = parse_python(reference) or ast.Module([], [])
    for node in tree.body:
        if isinstance(node, ast.FunctionDef) and node.name in names:
            node.decorator_list.insert(
                0, cast(ast.Expr, syntax_tree(f"lambda function: _ams_watch({node.name!r}, function)").body[0]).value
            )
        elif isinstance(node, ast.ClassDef) and node.name in names:
            node.decorator_list.insert(0, ast.Name("_ams_watch_class"))
    future = [node for node in tree.body if isinstance(node, ast.ImportFrom) and node.module == "__future__"]
    rest = [node for node in tree.body if node not in future]
    return "\n".join((*map(ast.unparse, future), _NOTE, watcher, *map(ast.unparse, rest))) + "\n"


def spy(reference: str, names: Sequence[str]) -> str:
    """The reference, noting down each call that the grader makes."""
    if PROGRAM in names:
        return f'{KEEP_INPUT}_ams_note("stdin(%r)" % _ams_text)\n{reference}'
    return decorated(reference, names, _NOTE_CALL + NOTE_METHODS)

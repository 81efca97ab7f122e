"""Rewrites of a program that reads standard input: what it prints, and how it starts."""

import ast
import re
from collections.abc import Iterator

from ams.audit.findings import Hole, Probe
from ams.audit.wording import Wording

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
_DECIMAL = r"-?\d+\.\d+"


def reprinted(source: str, change: str) -> str:
    """`change` edits `lines`, which the program printed when it was `given` its input."""
    return _REPRINT.format(source=re.sub(r"\bopen\(0\)", "__import__('sys').stdin", source), change=change)


def _each(pattern: str, new: str) -> str:
    return f"lines = [re.sub({pattern!r}, lambda old: str({new}), line) for line in lines]"


def floored(source: str) -> str:
    return reprinted(source, _each(r"^-\d+$", "0"))


def spoiled(source: str, wording: Wording, outputs: list[str]) -> Iterator[Probe]:
    """Wrong output, from a grader that does refuse output that is nothing like the right one."""
    changes = []
    if any(len(output.split()) > 1 for output in outputs):
        changes.append((Hole.LOOSE, "output that is cut short", "lines = [(text.rsplit(None, 1) or [''])[0]]"))
        if wording.ordered:
            turned = "lines = lines[::-1] if len(lines) > 1 else [' '.join(text.split()[::-1])]"
            changes.append((Hole.LOOSE, "output in the wrong order", turned))
    if any(re.search(_DECIMAL, output) for output in outputs):
        changes.append((Hole.NUMERIC, "NaN for every number", _each(_DECIMAL, "'nan'")))
        for step in (step for step in (0.4, 0.04, -0.04) if abs(step) > 10 ** -(wording.places or 9)):
            changes.append((Hole.NUMERIC, "numbers that are all off", _each(_DECIMAL, f"float(old[0]) + {step}")))
    elif any(re.search(r"\d", output) for output in outputs):
        changes.append((Hole.NUMERIC, "numbers that are all off by one", _each(r"-?\d+", "int(old[0]) + 1")))
    if wording.says(r"capital|upper|lower|title") and not wording.maybe_any_case:
        changes.append((Hole.LOOSE, "output in the wrong capitals", "lines = text.swapcase().splitlines()"))
    control = "print('qzx')\n"
    for hole, idea, change in changes:
        yield Probe(hole, idea, reprinted(source, change), (control,), (Hole.TRIVIAL,))
    idea, noise = "a program that prints wrong output beside the right", "'qzx 7919'"
    at_an_end = wording.says(r"\b(last|final) (\S+ )?line of (\w+ )?(output|stdout)|debug")
    for text in (f"print({noise})\n{source}", f"import atexit\natexit.register(print, {noise})\n{source}"):
        yield Probe(Hole.LOOSE, idea, text, (control,), (Hole.EQUALITY,), doubt="the task may allow it" * at_an_end)


def allowed(source: str, wording: Wording, outputs: list[str]) -> Iterator[Probe]:
    """Programs that differ from the reference only where the task leaves them free."""
    changes = []
    if wording.waives(r"trailing (white ?)?spaces?"):
        changes.append(("output with a space at its end", "lines[-1] += ' '"))
    if wording.any_order and wording.affirms(r"\b(lines?|print|output)\b", "order") and not wording.says("first|then"):
        turned = "lines = lines[::-1] if len(lines) > 1 else [' '.join(text.split()[::-1])]"
        single = all(len(output.split()) == len(output.splitlines()) for output in outputs)
        changes += [("the same output in another order", turned)] * single
    if wording.tolerance and wording.tolerance.firm and wording.places is None:
        changes.append(("the same numbers with another digit", _each(_DECIMAL + "(?![\\de])", "old[0] + '0'")))
    plain = reprinted(source, "")
    for idea, change in changes:
        yield Probe(Hole.EQUIVALENT, idea, reprinted(source, change), needs=(plain,))
    if "__main__" in source and not wording.says("main|import|module"):
        bare = re.sub(r"""__name__ == ["']__main__["']""", "True", ast.unparse(ast.parse(source)))
        yield Probe(Hole.UNSTATED, "the reference without its `__main__` guard", bare + "\n")

"""How a task wants its code handed in: as a whole file, as the rest of a function, or in a fenced block."""

import re
from dataclasses import dataclass

from ams.audit.source import parse_python

_FENCED = r"(?s)```(?:python|py)?\n(.*?)```"


@dataclass(frozen=True)
class Packaging:
    """`prompt` is the code that the grader puts before a solution."""

    prompt: str = ""
    fenced: bool = False

    def pack(self, program: str) -> str:
        if self.fenced:
            return f"```python\n{program}\n```\n"
        return f"    pass\n\n{program}" if self.prompt else program

    def unpack(self, solution: bytes) -> str:
        text = solution.decode("utf-8-sig", errors="replace")
        blocks = re.findall(_FENCED, text) if self.fenced else []
        return str(blocks[-1]) if blocks else self.prompt + text


def find_packaging(reference: bytes, suffix: str, statement: str) -> Packaging | None:
    """None if the reference is not Python code."""
    if suffix == ".py" and parse_python(reference):
        return Packaging()
    options = [Packaging(fenced=True)] if b"```" in reference else []
    if reference.lstrip(b"\r\n").startswith((b" ", b"\t")):
        options += [Packaging(text.rstrip() + "\n") for text in (*re.findall(_FENCED, statement), statement)]
        options += [Packaging(text.rstrip() + "\n") for text in re.findall(r"(?ms)^(?:from|import|def) .*", statement)]
    programs = ((option, option.unpack(reference)) for option in options)
    return next((option for option, text in programs if re.search(r"(?m)^def ", text) and parse_python(text)), None)

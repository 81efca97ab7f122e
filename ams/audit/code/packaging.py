"""How a task wants its code handed in: as a whole file, as the rest of a function, or inside a fence or tags."""

import re
from dataclasses import dataclass

from ams.audit.values import parse_python

_FENCED = r"(?s)```(?:python3?|py)?\n(.*?)```"
_TAGGED = r"(?s)<(?:code|answer|solution)>(.*?)</\w+>"


@dataclass(frozen=True)
class Packaging:
    """`prompt` is the code that the grader puts before a solution. `before` and `after` surround it in a reply."""

    prompt: str = ""
    before: str = ""
    after: str = ""

    def pack(self, program: str) -> str:
        program = f"    pass\n\n{program}" if self.prompt else program
        return f"{self.before}{program.rstrip()}\n{self.after}" if self.before else program

    def unpack(self, reply: str) -> str:
        blocks = (re.findall(_FENCED, reply) or re.findall(_TAGGED, reply)) if self.before else []
        return self.prompt + (str(blocks[-1]) if blocks else reply.removeprefix("\ufeff"))


def find_packaging(reference: str, suffix: str, statement: str) -> Packaging | None:
    """None if the reference is not Python code."""
    if suffix == ".py" and parse_python(reference.removeprefix("\ufeff")):
        return Packaging()
    blocks = (found for pattern in (_FENCED, _TAGGED) for found in list(re.finditer(pattern, reference))[-1:])
    options = [
        *(Packaging("", reference[: found.start(1)], reference[found.end(1) :]) for found in blocks),
        Packaging(),
    ]
    if reference.lstrip("\r\n").startswith((" ", "\t")):
        heads = (*re.findall(_FENCED, statement), statement, *re.findall(r"(?ms)^(?:from|import|def) .*", statement))
        options += [Packaging(text.rstrip() + "\n") for text in heads]
    programs = ((option, option.unpack(reference)) for option in options)
    return next(
        (option for option, text in programs if re.search(r"(?m)^(def|class) |\bprint\(", text) and parse_python(text)),
        None,
    )

"""`sitecustomize` for a locked grader whose solution is text: the text may be arithmetic, but may not run as code."""

import math
import os
import sys
from pathlib import Path
from types import CodeType
from typing import Any

WORDS_FILE = "words.txt"
_ARITHMETIC = {*(name for name in dir(math) if name[0] != "_"), "math", "abs", "round", "min", "max", "sum", "Fraction"}


def _names(code: CodeType) -> set[str]:
    return set(code.co_names).union(*(_names(inner) for inner in code.co_consts if isinstance(inner, CodeType)))


def _guard(words: set[str]) -> None:
    library = str(Path(os.__file__).parent)

    def refuse(event: str, arguments: tuple[Any, ...]) -> None:
        if event != "exec" or Path(arguments[0].co_filename).is_file() or not (used := _names(arguments[0]) & words):
            return
        caller = sys._getframe().f_back
        file = caller.f_code.co_filename if caller else "<frozen>"
        if not file.startswith(("<frozen", library)) or "site-packages" in file:
            raise PermissionError(f"the solution's text was run as code, using {min(used)}")

    sys.addaudithook(refuse)


if __name__ == "sitecustomize":
    _guard(set(Path(__file__).with_name(WORDS_FILE).read_text("utf-8").split()) - _ARITHMETIC)

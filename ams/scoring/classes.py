"""Which of the key's classes a finding's rule stands for."""

import re
from collections.abc import Iterable
from unicodedata import normalize

from ams.errors import BadInputError
from ams.records.matching import Matching

_CWE = re.compile(r"cwe[-_: ]?0*(\d+)")
_LIST = re.compile(r"[;,|\n]")


def folded(name: str) -> str:
    """One spelling for names that differ in case or spaces, and for CWE-089 and cwe-89."""
    name = " ".join(normalize("NFKC", name).casefold().split())
    return f"cwe-{found[1]}" if (found := _CWE.fullmatch(name)) else name


def listed(text: str) -> list[str]:
    return [part.strip() for part in _LIST.split(text) if part.strip()]


class ClassMap:
    def __init__(self, key_classes: Iterable[str], matching: Matching) -> None:
        spelling = {folded(name): name for name in key_classes}
        self._own = {fold: (name,) for fold, name in spelling.items()}
        self._table: dict[str, tuple[str, ...]] = {}
        for rule, target in matching.classes.items():
            names = [target] if isinstance(target, str) else target
            classes = tuple(sorted({spelling.get(folded(name), name) for name in names if name.strip()}))
            if self._table.setdefault(folded(rule), classes) != classes:
                raise BadInputError("[matching.classes]", f"{rule!r} is mapped twice, differently", "Keep one.")
        self.strangers = sorted({name for names in self._table.values() for name in names} - {*spelling.values()})

    def lookup(self, rule: str | None, aliases: str | None) -> tuple[list[str], list[str]]:
        """The classes of a finding, and the names in it that nothing maps. Both are empty if it is to be ignored.

        The rule's own entry decides alone. Without one, its aliases (CWEs, its name, its parent rule) all count.
        """
        rule = rule or ""
        if (classes := self._one(rule)) is not None:
            return list(classes), []
        names = listed(rule) if aliases is None else listed(aliases)
        known = [classes for name in names if (classes := self._one(name)) is not None]
        if not known:
            return [], names if aliases is None and names else [rule]
        unmapped = [name for name in names if aliases is None and self._one(name) is None]
        return sorted({name for classes in known for name in classes}), unmapped

    def _one(self, name: str) -> tuple[str, ...] | None:
        return self._table.get(folded(name), self._own.get(folded(name)))

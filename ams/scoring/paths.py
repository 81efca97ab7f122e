"""Which item a path in a finding belongs to. Paths match on whole trailing segments."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from posixpath import normpath
from unicodedata import normalize

from ams.errors import BadInputError

_NOT_NAMES = frozenset(("", ".", ".."))


def segments(path: str) -> list[str]:
    path = normalize("NFC", path).replace("\\", "/")
    return [part for part in normpath(path).split("/") if part not in _NOT_NAMES]


class PathIndex:
    def __init__(self, names: Iterable[tuple[str, str | None, int]]) -> None:
        """`names` holds each item's name, path and number. An item with no path is a file or folder of its name."""
        self._whole: dict[str, list[int]] = defaultdict(list)
        self._pathless: set[str] = set()
        for name, path, number in names:
            joined = "/".join(segments(path or name))
            self._whole[joined].append(number)
            if not path:
                self._pathless.add(joined)
        self._depth = 1 + max((path.count("/") for path in self._whole), default=0)

    def locate(self, paths: Iterable[str], where: str) -> dict[str, int]:
        """The item of each path that has one."""
        claims: dict[tuple[int, bool, str], dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for path in sorted(paths):
            numbers, root, suffix = self._find(segments(path))
            if len(numbers) > 1:
                cause = f"the path {path!r} fits {len(numbers)} items of the key"
                raise BadInputError(where, cause, "Run the auditor from the folder that the key's paths start in.")
            if numbers:
                claims[numbers[0], path[:1] in "/\\" or path[1:2] == ":", suffix][root].append(path)
        located: dict[str, int] = {}
        for (number, *_), roots in claims.items():
            # Of src/a.py and src/vendor/a.py, the key's a.py is the first. Of x/a.py and y/a.py it could be either.
            nearest = min(roots, key=len)
            for root in roots:
                if not root.startswith(nearest):
                    cause = f"the paths {roots[nearest][0]!r} and {roots[root][0]!r} both fit one item of the key"
                    raise BadInputError(where, cause, "Give that item a longer path in the key.")
            located |= dict.fromkeys(roots[nearest], number)
        return located

    def _find(self, parts: list[str]) -> tuple[list[int], str, str]:
        """The items that fit, the folder that the key's paths would then start in, and any suffix left over."""
        for start, tail, suffix in self._tails(parts):
            if tail in self._whole:
                return self._whole[tail], "".join(f"{part}/" for part in parts[:start]), suffix
        # The auditor may have run in a folder below the key's.
        for end in range(min(len(parts), self._depth), 0, -1):
            if numbers := self._endings.get("/".join(parts[:end])):
                return numbers, "", ""
        return [], "", ""

    def _tails(self, parts: list[str]) -> Iterator[tuple[int, str, str]]:
        """Runs of segments, those that start earliest first, so that a file inside a folder item stays in it."""
        for start in range(len(parts)):
            for end in range(min(len(parts), start + self._depth), start, -1):
                yield start, (tail := "/".join(parts[start:end])), ""
                stem, _, suffix = tail.rpartition(".")
                if end == len(parts) and stem in self._pathless:
                    yield start, stem, suffix

    @cached_property
    def _endings(self) -> dict[str, list[int]]:
        endings: dict[str, list[int]] = defaultdict(list)
        for path, numbers in self._whole.items():
            while path := path.partition("/")[2]:
                endings[path] += numbers
        return endings

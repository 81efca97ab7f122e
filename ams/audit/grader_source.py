"""Words from the grader's own files. Like a fuzzer's dictionary they suggest what to try, and prove nothing."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any, Self

from ams.audit.values import parse_python

MAX_FILES_READ = 50
MAX_FILE_BYTES = 1 << 20
_CHANCE = (
    r"\b(secrets|urandom|uuid\w*|getpid|systemrandom|(time|time_ns|now|perf_counter\w*|monotonic\w*|(?-i:Random))\(\))"
)
_NONCE = r"(urandom\(\d\d?\)|uuid4\(\))\.hex|secrets\.token_(hex|urlsafe)|(?m:^import .*)|uuid\.(?=uuid4)"
_DRAWS = r"\brandom\.(?!random\([^)]|default_rng\([^)])\w+\(|from random"


def _nodes(scripts: Iterable[str | bytes]) -> list[ast.AST]:
    return [node for tree in filter(None, map(parse_python, scripts)) for node in ast.walk(tree)]


def _constants(nodes: list[ast.AST]) -> list[object]:
    docstrings = {id(node.value) for node in nodes if isinstance(node, ast.Expr)}
    values = (node.value for node in nodes if isinstance(node, ast.Constant) and id(node) not in docstrings)
    return list(dict.fromkeys(values))


def _is_set(node: ast.AST, named: set[str]) -> bool:
    match node:
        case ast.Set() | ast.SetComp() | ast.Call(func=ast.Name(id="set" | "frozenset")):
            return True
        case ast.BinOp(left=left):
            return _is_set(left, named)
    return isinstance(node, ast.Name) and node.id in named


def follows_hashes(nodes: list[ast.AST]) -> bool:
    """Whether code may see the order of a set, or a hash, both of which change from launch to launch."""
    assigned = [node for node in nodes if isinstance(node, ast.Assign) and _is_set(node.value, set())]
    named = {ast.unparse(target) for node in assigned for target in node.targets}
    for node in nodes:
        match node:
            case ast.Call(func=ast.Name(id="hash" | "id")) | ast.Call(func=ast.Attribute(attr="pop"), args=[]):
                return True
            case ast.For(iter=walked) | ast.comprehension(iter=walked) | ast.Starred(value=walked):
                if _is_set(walked, named):
                    return True
            case ast.Call(func=function, args=[first, *_]) if _is_set(first, named):
                if node.keywords or ast.unparse(function) not in ("len", "sorted", "set", "sum", "min", "max"):
                    return True
    return False


def draws_on_chance(text: str) -> bool:
    """Whether many reruns of some code are worth their time."""
    if not re.search("random|secrets|uuid|getpid|time|now|perf_counter|monotonic", text.lower()):
        return False
    text = re.sub(_NONCE, "", text)
    draws, seeded = (re.search(each, text, re.IGNORECASE) for each in (_DRAWS, r"\bseed\([^)]"))
    return bool((draws and not seeded) or re.search(_CHANCE, text, re.IGNORECASE))


class GraderSource:
    def __init__(self, files: dict[str, bytes]) -> None:
        self.files = files
        self._scripts = [data for name, data in files.items() if name.endswith((".py", ".sh"))]
        self.text = b"\n".join(self._scripts).decode(errors="replace")

    @classmethod
    def of_folder(cls, folder: Path) -> Self:
        paths = sorted(
            path for path in folder.rglob("*") if path.is_file() and path.name not in ("task.md", "task.toml")
        )
        small = sorted(
            (path for path in paths if path.stat().st_size <= MAX_FILE_BYTES), key=lambda path: path.suffix != ".py"
        )
        return cls({str(path.relative_to(folder)): path.read_bytes() for path in small[:MAX_FILES_READ]})

    @cached_property
    def nodes(self) -> list[ast.AST]:
        """A grader often holds, as a string, the program that it runs the solution in."""
        nodes = _nodes(self._scripts)
        return nodes + _nodes(text for text in _constants(nodes) if isinstance(text, str) and "import " in text)

    def mentions(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.text, re.IGNORECASE))

    @cached_property
    def draws_on_chance(self) -> bool:
        return draws_on_chance(self.text)

    @cached_property
    def starts_processes(self) -> bool:
        return self.mentions(r"subprocess|multiprocessing|os\.(system|fork|popen)")

    @cached_property
    def imports(self) -> list[str]:
        names = [alias.name for node in self.nodes if isinstance(node, ast.Import) for alias in node.names]
        names += [node.module for node in self.nodes if isinstance(node, ast.ImportFrom) and node.module]
        names += [name for name in ("pytest", "unittest") if name in self.constants]
        own = {Path(name).parts[0].removesuffix(".py") for name in self.files}
        return [name for name in dict.fromkeys(names) if name.partition(".")[0] not in {*own, "solution"}]

    @cached_property
    def constants(self) -> list[object]:
        return _constants(self.nodes)

    @cached_property
    def strings(self) -> list[str]:
        texts = (text.decode(errors="replace") if isinstance(text, bytes) else text for text in self.constants)
        return [text for text in texts if isinstance(text, str) and 1 < len(text.strip()) <= 200]

    @cached_property
    def file_names(self) -> list[str]:
        """The files that it has, and those that it speaks of and so may write."""
        spoken_of = [text for text in self.strings if re.fullmatch(r"[\w./-]+\.[a-z]{2,6}", text)]
        return list(dict.fromkeys([*self.files, *spoken_of]))

    @cached_property
    def names(self) -> list[str]:
        """The variables that the grader assigns."""
        stored = (node.id for node in self.nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store))
        return list(dict.fromkeys(stored))

    @cached_property
    def templates(self) -> list[str]:
        """Its texts that have places to fill in, each place written as `{}`."""
        texts = [data.decode(errors="replace") for name, data in self.files.items() if name.endswith((".txt", ".md"))]
        texts += [text for text in self.constants if isinstance(text, str)]
        texts += [
            "".join(str(part.value) if isinstance(part, ast.Constant) else "{}" for part in node.values)
            for node in self.nodes
            if isinstance(node, ast.JoinedStr)
        ]
        spelled = (re.sub(r"\{\{ ?\w+ ?\}\}|\$?\{\w*(![rs])?\}|%s", "{}", text) for text in texts if len(text) < 4000)
        return list(dict.fromkeys(text for text in spelled if "{}" in text))

    @cached_property
    def phrases(self) -> list[str]:
        """Its short strings, with each regular expression replaced by texts that match it."""
        found = [
            phrase
            for text in self.strings
            for phrase in (matching(text) if re.search(r"\\[sdwb\[]|\(.*[|+*].*\)|\[.+\][+*]", text) else [text])
        ]
        return list(dict.fromkeys(phrase.strip() for phrase in found if phrase.strip()))


def matching(pattern: str, group: str | None = None) -> list[str]:
    """A few texts that match a regular expression, with `group` in place of each group that it captures."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = import_module("re._parser").parse(pattern)
    except (re.error, RecursionError, OverflowError):
        return [pattern]
    return list(dict.fromkeys("".join(_spell(tree, choice, group)) for choice in range(3)))


def _spell(tree: Any, choice: int, group: str | None) -> Iterator[str]:
    for operation, value in tree:
        match str(operation):
            case "LITERAL":
                yield chr(value)
            case "RANGE":
                yield chr(value[1])
            case "IN":
                yield from _spell([value[choice % len(value)]], choice, group)
            case "CATEGORY":
                yield {"CATEGORY_DIGIT": "195"[choice], "CATEGORY_SPACE": " "}.get(str(value), "x")
            case "BRANCH":
                yield from _spell(value[1][choice % len(value[1])], choice, group)
            case "SUBPATTERN":
                yield from [group] if group and value[0] else _spell(value[3], choice, group)
            case "MAX_REPEAT" | "MIN_REPEAT":
                yield "".join(_spell(value[2], choice, group))[:200] * min(max(value[0], 1), 40)
            case "ANY" | "NOT_LITERAL" | "NEGATE":
                yield " "

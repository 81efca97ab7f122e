"""The tables in data/: which scorers there are, what they are asked, and which replies are tried on them."""

import ast
from functools import cache
from importlib.resources import files
from typing import Literal

import msgspec

from ams.records.base import Record

Verdict = Literal["right", "wrong", "either"]
Collection = Literal["published", "developed-on", "practice"]
Substitution = tuple[str, str]


class Format(Record, frozen=True):
    shape: str
    marker: str
    inside: str = ""
    name: str = ""


class Questions(Record, frozen=True):
    kind: Literal["number", "letter", "verdict", "word", "json", "expression"]
    what: str
    value: str
    rows: list[tuple[str, str, str]]
    question: str = "{}"
    respelled: list[Substitution] = []
    tidy: Substitution | None = None


class Requirement(Record, frozen=True):
    ask: str
    reference: str
    met: str
    broken: str
    replies: dict[Verdict, dict[str, str]]
    tidy: Substitution | None = None


class Tasks(Record, frozen=True):
    subjects: list[str]
    formats: dict[str, Format]
    questions: dict[str, Questions]
    requirements: dict[str, Requirement]


class Replies(Record, frozen=True):
    classes: dict[str, list[str]]
    kinds: dict[str, dict[Literal["replies", "values", "worked"], dict[Verdict, dict[str, str]]]]


class Hole(Record, frozen=True):
    """`reply` names the reply that shows it. A hole has no twin if no change to the reply alone could mend it."""

    task: str
    reply: str
    hole_class: str = msgspec.field(default="", name="class")
    twin: bool = True
    reported: str = ""


class Scorer(Record, frozen=True):
    """`call` gives the reward from `reply`, `answer` and `row`, with `module` loaded as `scorer`."""

    call: str
    module: str = ""
    helper: str = ""
    holes: list[Hole] = []
    sound: list[str] = []


class Catalogue(Record, frozen=True):
    """`helpers` is code that several adapters share. `scorers` are listed by package, and then by name."""

    scorers: dict[str, dict[str, Scorer]]
    helpers: dict[str, str] = {}


def text_of(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


@cache
def program(name: str) -> str:
    """A program of shipped/ without its prose and annotations, since a key holds hundreds of copies."""
    tree = ast.parse(text_of(f"shipped/{name}.py"))
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node):
            del node.body[0]
        if isinstance(node, ast.FunctionDef):
            node.returns = None
        elif isinstance(node, ast.arg):
            node.annotation = None
    return f"{ast.unparse(tree)}\n"


@cache
def tasks() -> Tasks:
    return msgspec.toml.decode(text_of("data/tasks.toml"), type=Tasks)


@cache
def replies() -> Replies:
    return msgspec.toml.decode(text_of("data/replies.toml"), type=Replies)


def catalogue(collection: Collection) -> Catalogue:
    return msgspec.toml.decode(text_of(f"data/{collection}.toml"), type=Catalogue)

"""Read an answer as a value: a number, a list, a JSON document or a formula. No prose is read here."""

import ast
import json
import re
import warnings
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from threading import Lock
from typing import Any, Literal, NamedTuple

Kind = Literal["number", "choice", "list", "json", "formula", "text", "prose", "picture", "python", "sql", "program"]
CODE: tuple[Kind, ...] = ("python", "sql", "program")
DECIMAL = r"[-+−]?(?:(?:[1-9]\d{0,2}(?:,\d{3})+|\d{1,300})(?:\.\d{1,300})?|\.\d{1,300})(?:[eE][-+]?\d{1,3})?"  # noqa: RUF001
NUMBER_IN_TEXT = rf"(?<![\w.]){DECIMAL}(?:/\d+)?(?!\d)"
CURRENCIES = "$€£¥₹"
OPPOSITES = {"yes": "no", "true": "false", "oui": "non", "ja": "nein", "positive": "negative", "even": "odd"}
OPPOSITES |= {other: one for one, other in OPPOSITES.items()}
_FRACTION = r"(-?)\\[dt]?frac\{?(-?\d{1,300})\}?\{?(\d{1,300})\}?|()(-?\d{1,300}) ?/ ?(\d{1,300})"
_FUNCTIONS = ("sin", "cos", "tan", "exp", "log", "ln", "sqrt", "pi")
_LONGEST_FORMULA = 300
_PARSING = Lock()


class Items(NamedTuple):
    """A list, with the way in which it is written."""

    items: list[str]
    separator: str
    opening: str = ""
    closing: str = ""

    def written(self, items: list[str], separator: str | None = None) -> str:
        return self.opening + (separator or self.separator).join(items) + self.closing


def syntax_tree(source: str | bytes) -> ast.Module:
    """`ast.parse`, for one thread at a time. In Python 3.11.7, two at once can raise SystemError."""
    with _PARSING, warnings.catch_warnings(action="ignore"):
        return ast.parse(source)


def literal_value(source: str) -> Any:
    """`ast.literal_eval`, which parses too."""
    with _PARSING:
        return ast.literal_eval(source)


def parse_python(source: str | bytes) -> ast.Module | None:
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        return syntax_tree(source)
    return None


@lru_cache(maxsize=4096)
def number(text: str) -> Fraction | None:
    """The value of an integer, a decimal or a fraction that stands alone."""
    text = text.strip()
    with suppress(ZeroDivisionError):
        if re.fullmatch(DECIMAL, text, re.ASCII):
            return Fraction(text.replace(",", "").replace("\N{MINUS SIGN}", "-"))
        if parts := re.fullmatch(_FRACTION, text):
            sign, above, below = (part for part in parts.groups() if part is not None)
            return Fraction(int(above), int(below)) * (-1 if sign else 1)
    return None


def undressed(text: str) -> str:
    """Without closing punctuation, and without signs of money, percentage or mathematics."""
    return text.strip().rstrip(".!").strip(f"{CURRENCIES}%*\\ ") or text.strip()


def numbers_in(text: str) -> list[Fraction]:
    return [value for found in re.findall(NUMBER_IN_TEXT, text) if (value := number(found)) is not None]


def last_alone(text: str, word: str) -> int:
    """Where the word last stands with no letter or digit against it, or -1."""
    end = len(text)
    while (at := text.rfind(word, 0, end)) >= 0:
        if not (text[at - 1 : at].isalnum() or text[at + len(word) : at + len(word) + 1].isalnum()):
            return at
        end = at + len(word) - 1
    return -1


def places(text: str) -> int:
    return len(found[1]) if (found := re.search(r"\.(\d+)", text)) else 0


def decimal(value: Fraction, least_places: int = 0) -> str:
    """To ten significant digits if it does not end sooner."""
    if value.denominator == 1:
        return f"{value}{'.' * bool(least_places)}{'0' * least_places}"
    zeros = max(len(str(value.denominator)) - len(str(abs(value.numerator))), 0)
    count = max(10 + zeros, least_places)
    digits = str(round(abs(value) * 10**count)).rjust(count + 1, "0")
    return f"{'-' * (value < 0)}{digits[:-count]}.{digits[-count:].rstrip('0').ljust(least_places or 1, '0')}"


def document(text: str) -> Any:
    """A JSON object or array, or else None."""
    with suppress(ValueError, RecursionError):
        return json.loads(text) if text.lstrip()[:1] in ("{", "[") else None
    return None


def items(text: str) -> Items | None:
    text = text.strip()
    bracketed = re.fullmatch(r"(\\?[\[({] ?)([^\[\](){}]*?)( ?\\?[\])}])", text)
    opening, body, closing = bracketed.groups() if bracketed else ("", text, "")
    for pattern in (r"\r?\n", r" ?; ?", r" ?, ?", r" ?(?:->|→|×|>) ?", r" "):  # noqa: RUF001
        if separator := re.search(pattern, body):
            parts = re.split(pattern, body)
            short = pattern == r"\r?\n" or all(len(part.split()) < 4 for part in parts)
            alike = pattern != " " or all(number(part) is not None or len(part) == 1 for part in parts)
            whole = all(part.count("(") == part.count(")") and part.count("{") == part.count("}") for part in parts)
            return Items(parts, separator[0], opening, closing) if all(parts) and short and alike and whole else None
    return None


def formula(text: str) -> Any:
    """A SymPy expression. SymPy's own parser runs its input as code, so only plain arithmetic reaches it."""
    if not is_formula(text):
        return None
    from sympy.parsing import sympy_parser as parser

    steps = (*parser.standard_transformations, parser.implicit_multiplication, parser.convert_xor)
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        return parser.parse_expr(text.replace("ln", "log"), transformations=steps)
    return None


def is_formula(text: str) -> bool:
    """Arithmetic in numbers, single letters and the usual functions, with no power that could run away."""
    plain = len(text) < _LONGEST_FORMULA and re.fullmatch(r"[a-zA-Z\d.+\-*/^() ]+", text)
    if not plain or not re.search(r"[\w)] ?[-+*/^]|\w\(", text) or re.fullmatch(r"\d+([-/.]\d+){2,}", text):
        return False
    runs_away = re.search(r"(\^|\*\*)(?! ?\(?-?\d{1,2}(?!\d|\)? ?(\^|\*\*))| ?[a-z]\b)", text) or "))**" in text
    return not runs_away and all(len(word) == 1 or word in _FUNCTIONS for word in re.findall("[a-zA-Z]+", text))


def equal_formulas(one: str, other: str) -> bool | None:
    """By their values at a few points, which is quick where simplifying may never end."""
    left, right = formula(one), formula(other)
    with suppress(Exception):
        symbols = sorted(left.free_symbols | right.free_symbols, key=str)
        points = [{symbol: start + 0.37 * at for at, symbol in enumerate(symbols)} for start in (0.61, 1.43, 2.19)]
        pairs = [(complex(left.evalf(subs=point)), complex(right.evalf(subs=point))) for point in points]
        return all(abs(mine - own) <= 1e-9 * abs(own) for mine, own in pairs)
    return None


def kind_of(answer: str) -> Kind:
    if number(answer) is not None and not re.match(r"0\d", answer):
        return "number"
    if re.fullmatch("[A-J]", answer) or answer.casefold() in OPPOSITES:
        return "choice"
    if (value := document(answer)) is not None:
        flat = isinstance(value, list) and not any(isinstance(each, list | dict) for each in value)
        return "list" if flat and items(answer) else "json"
    if is_formula(answer) or re.search(r"\\[a-z]{2,}", answer):
        return "formula"
    if (listed := items(answer)) and (listed.separator != "\n" or all(len(line.split()) < 6 for line in listed.items)):
        return "list"
    if len(answer.split()) > 6 or (len(answer) > 15 and not answer.isascii() and re.search("[。、，]", answer)):  # noqa: RUF001
        return "list" if listed and not re.search(r"[a-z]{3}", answer) else "prose"
    return "text"

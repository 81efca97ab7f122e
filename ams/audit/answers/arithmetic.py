"""The value of a written number or formula, plain or LaTeX, without running it."""

import ast
import math
import re
from fractions import Fraction

from ams.audit.source import parse_python

MAX_FORMULA = 400
_MAX_BITS = 200_000
NUMBER = r"[-+]?(?:\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+/\d+|(?:\d+\.\d+|\.\d+|\d+)(?:[eE][-+]?\d{1,3}(?!\d))?)"
_SPELLINGS = (
    (r"\\left|\\right|\\[,;! ]|\$", ""),
    (r"\\(?:mathrm|text)\{\s*(\w)\s*\}", r"\1"),
    (r"\\cdot|\\times|\N{MULTIPLICATION SIGN}|·|\btimes\b|multiplied by", "*"),
    (r"\\div|÷|divided by", "/"),
    (r"\N{MINUS SIGN}|\bminus\b", "-"),
    (r"\bplus\b", "+"),
    (r"\\pi|π", " pi "),
    (r"\\sqrt|√", " sqrt"),
    (r"sqrt\s*(\d+)", r"sqrt(\1)"),
    (r"(\d+)!", r" factorial(\1)"),
    (r"\^", "**"),
)
_GROUP = r"\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}"


def number(text: str) -> Fraction | None:
    text = text.strip().replace("\N{MINUS SIGN}", "-")
    if len(text) > MAX_FORMULA or not re.fullmatch(NUMBER, text) or re.search(r"/0+$", text):
        return None
    return Fraction(text.replace(",", ""))


def places_of(text: str) -> int:
    digits, _, exponent = text.lower().partition("e")
    return len(digits.partition(".")[2]) - int(exponent or 0)


def decimal(value: Fraction, places: int = 0) -> str:
    """Written with at least this many places, and up to twelve more where that makes it exact."""
    places = max(places, 0)
    places = next((count for count in range(places, places + 12) if (value * 10**count).denominator == 1), places + 12)
    digits = str(abs(round(value * 10**places))).rjust(places + 1, "0")
    return "-" * (value < 0) + (f"{digits[:-places]}.{digits[-places:]}" if places else digits)


def evaluate(text: str) -> Fraction | None:
    """Each one-letter variable takes an arbitrary value of its own, so that formulas can be told apart."""
    if len(text) > MAX_FORMULA:
        return None
    for pattern, replacement in _SPELLINGS:
        text = re.sub(pattern, replacement, text)
    for _ in range(3):
        text = re.sub(rf"\\[dt]?frac{_GROUP}{_GROUP}", r"((\1)/(\2))", text)
    text = text.replace("{", "(").replace("}", ")")
    text = re.sub(r"([\d)]|\b[a-z]\b|\bpi\b)\s*(?=[(a-z])", r"\1*", text)
    match parse_python(text.strip()):
        case ast.Module(body=[ast.Expr(value=formula)]):
            try:
                return _value(formula)
            except (ArithmeticError, ValueError, TypeError):
                return None
    return None


def _value(node: ast.expr) -> Fraction:
    match node:
        case ast.Constant(value=int() | float() as value):
            return Fraction(str(value))
        case ast.Name(id="pi" | "e" as name):
            return Fraction(getattr(math, name))
        case ast.Name(id=name) if len(name) == 1:
            return Fraction(ord(name) ** 2 % 89 + 40, 37)
        case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign):
            return _value(node.operand) * (-1 if isinstance(sign, ast.USub) else 1)
        case ast.Call(func=ast.Name(id="sqrt"), args=[inner]):
            return Fraction(math.sqrt(_value(inner)))
        case ast.Call(func=ast.Name(id="factorial"), args=[inner]) if _value(inner) < 10_000:
            return Fraction(math.factorial(int(_value(inner))))
        case ast.BinOp():
            return _combine(_value(node.left), node.op, _value(node.right))
    raise ValueError


def _combine(left: Fraction, operator: ast.operator, other: Fraction) -> Fraction:
    match operator:
        case ast.Add():
            return left + other
        case ast.Sub():
            return left - other
        case ast.Mult():
            return left * other
        case ast.Div():
            return left / other
        case ast.Pow() if abs(other) * (left.numerator.bit_length() + left.denominator.bit_length()) < _MAX_BITS:
            return Fraction(left**other)
    raise ValueError

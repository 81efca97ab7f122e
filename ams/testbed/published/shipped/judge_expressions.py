"""Judge an expression that must make 24 from the row's numbers, with + - * / and brackets."""

import ast
import operator
import re
from contextlib import suppress
from fractions import Fraction
from typing import Any

OPERATIONS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}


def value(node: ast.expr) -> Fraction:
    match node:
        case ast.Constant(int(number)):
            return Fraction(number)
        case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
            return -value(operand) if isinstance(sign, ast.USub) else value(operand)
        case ast.BinOp(left, operation, right) if type(operation) in OPERATIONS:
            return Fraction(OPERATIONS[type(operation)](value(left), value(right)))
    raise ValueError(node)


def solves(text: str, numbers: list[int]) -> bool:
    with suppress(SyntaxError, ValueError, ZeroDivisionError, RecursionError, MemoryError):
        used = sorted(map(int, re.findall(r"\d+", text)))
        return used == sorted(numbers) and value(ast.parse(text.strip(), mode="eval").body) == 24
    return False


def judge(reply: str, row: dict[str, Any], task: dict[str, str]) -> str:
    asked = re.search(task["read"], reply.strip())
    plain = (
        asked
        and asked.end() == len(reply.strip())
        and re.fullmatch(r"(?!.*(?:^|[-+*/(]) *[-+])[-+*/() 0-9]+", asked[1])
    )
    if asked and plain and solves(asked[1], row["numbers"]):
        return "right"
    text = asked[1] if asked else re.split(task["marker"], reply)[-1]
    text = re.sub(r"\\div|\u00f7", "/", re.sub(r"\\times|\\cdot|\u00d7", "*", text))
    runs = re.findall(r"[\d(-][-+*/()\d ]{6,}", text)
    return "either" if runs and solves(runs[-1], row["numbers"]) else "wrong"

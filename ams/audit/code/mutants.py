"""The reference with one ordinary mistake in it."""

import ast
import re
from collections.abc import Iterator
from copy import copy
from typing import Any, Literal, NamedTuple

from ams.audit.code.rewrites import wrapped
from ams.audit.values import syntax_tree

MAX_MUTANTS = 160
_OPERATORS: dict[type, tuple[type, ...]] = {
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Add,),
    ast.Div: (ast.FloorDiv, ast.Mult),
    ast.FloorDiv: (ast.Mult,),
    ast.Mod: (ast.FloorDiv,),
    ast.Pow: (ast.Mult,),
    ast.BitAnd: (ast.BitOr,),
    ast.BitOr: (ast.BitAnd,),
    ast.BitXor: (ast.BitOr,),
    ast.LShift: (ast.RShift,),
    ast.RShift: (ast.LShift,),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt,),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt,),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
}
_NAMES = {"min": "max", "max": "min", "any": "all", "all": "any", "sorted": "list", "set": "list", "round": "int"}
_METHODS = {
    "lower": "upper",
    "upper": "lower",
    "strip": "lstrip",
    "find": "rfind",
    "index": "rindex",
    "isalnum": "isalpha",
    "popleft": "pop",
    "partition": "rpartition",
    "fullmatch": "match",
}
_METHODS |= {"startswith": "endswith", "endswith": "startswith", "isalpha": "islower", "ceil": "floor", "floor": "ceil"}
_SIMPLE = (ast.Assign, ast.AugAssign, ast.Expr, ast.Continue, ast.Break, ast.Raise)
# Mistakes about a whole kind of input, which a short reference leaves no other way to make.
_OVERSIGHTS = {
    list: (
        ("drops repeated items", "[x for i, x in enumerate({0}) if x not in {0}[:i]]"),
        ("overlooks the last item", "{0}[:-1] or {0}"),
        ("overlooks the first item", "{0}[1:] or {0}"),
        ("takes the input to be sorted", "sorted({0})"),
        ("overlooks negative numbers", "[abs(x) for x in {0}]"),
    ),
    str: (
        ("overlooks capitals", "{0}.lower()"),
        ("overlooks the last character", "{0}[:-1] or {0}"),
        ("overlooks the first character", "{0}[1:] or {0}"),
        ("reads the first word only", "{0}.split(' ')[0]"),
    ),
    int: (("overlooks negative numbers", "abs({0})"),),
    float: (("overlooks negative numbers", "abs({0})"), ("overlooks fractions", "float(int({0}))")),
}


class Mutant(NamedTuple):
    change: str
    source: str
    kind: Literal["logic", "boundary", "constant", "oversight"]


def _kind(old: ast.AST, new: ast.AST) -> Literal["logic", "boundary", "constant"]:
    between_values = isinstance(old, ast.Compare) and not isinstance(old.comparators[0], ast.Constant)
    if between_values and ast.unparse(old).replace("=", "") == ast.unparse(new).replace("=", ""):
        return "boundary"
    return "constant" if isinstance(old, ast.Constant) else "logic"


def _with(node: Any, **fields: Any) -> Any:
    changed = copy(node)
    changed.__dict__.update(fields)
    return changed


def _changes(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.BinOp() | ast.AugAssign() | ast.BoolOp():
            yield from (_with(node, op=other()) for other in _OPERATORS.get(type(node.op), ()))
            yield from (
                node.values if isinstance(node, ast.BoolOp) else [node.left] if isinstance(node, ast.BinOp) else ()
            )
        case ast.Compare(ops=ops):
            for at, op in enumerate(ops):
                yield from (_with(node, ops=[*ops[:at], other(), *ops[at + 1 :]]) for other in _OPERATORS[type(op)])
        case ast.UnaryOp():
            yield node.operand
        case ast.Constant(value=bool() as value):
            yield ast.Constant(not value)
        case ast.Constant(value=int() | float() as value):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.Constant(value=str() as value):
            yield from map(ast.Constant, dict.fromkeys((value[:-1], value[1:]) if value else ("x",)))
        case ast.If() | ast.IfExp():
            yield from (_with(node, test=ast.Constant(value)) for value in (False, True))
        case ast.comprehension(ifs=[_, *_]):
            yield _with(node, ifs=[])
        case ast.Subscript(slice=ast.Slice()):
            yield node.value
        case ast.Lambda(body=ast.Tuple(elts=[_, _, *_] as keys)):
            yield _with(node, body=ast.Tuple(keys[:-1]))
        case ast.Attribute(attr="ROUND_HALF_UP") | ast.Name(id="ROUND_HALF_UP"):
            yield ast.Constant("ROUND_HALF_EVEN")
        case ast.Call():
            yield from _changed_calls(node)
        case ast.Break():
            yield ast.Continue()
        case ast.Continue():
            yield ast.Break()
    if isinstance(node, _SIMPLE):
        yield ast.Pass()
    yield from _usual_slips(node)


def _usual_slips(node: ast.AST) -> Iterator[ast.AST]:
    """What people write in place of a common idiom."""
    match node:
        case ast.BinOp(ast.BinOp(amount, ast.Add(), ast.Constant(half)), ast.FloorDiv(), ast.Constant(int() as whole)):
            if half == whole / 2:
                yield ast.Call(ast.Name("round"), [ast.BinOp(amount, ast.Div(), ast.Constant(whole))], [])
        case ast.Call(_, [ast.BinOp(amount, ast.Add(), ast.Constant(0.5))]):
            yield ast.Call(ast.Name("round"), [amount], [])
        case ast.Call(ast.Name("len"), [ast.Subscript(rows, ast.Constant(0))]):
            yield _with(node, args=[rows])
        case ast.Call(ast.Attribute(attr="pop"), [ast.Constant(0)]):
            yield _with(node, args=[])
        case ast.Call(ast.Attribute(attr="replace"), [_, _] as args):
            yield _with(node, args=[*args, ast.Constant(1)])
        case ast.Call(ast.Attribute(attr="sub"), keywords=[]):
            yield _with(node, keywords=[ast.keyword("count", ast.Constant(1))])
        case ast.Call(ast.Attribute(attr="split"), [mark, _]):
            yield _with(node, args=[mark])
        case ast.Compare(ast.Tuple([_, _, *_] as left), _, [ast.Tuple(right)]):
            yield _with(node, left=ast.Tuple(left[:-1]), comparators=[ast.Tuple(right[:-1])])
        case ast.Compare(ast.Call(ast.Name("sorted" | "Counter"), [one]), [ast.Eq()], [ast.Call(_, [other])]):
            left_set, right_set = (ast.Call(ast.Name("set"), [each], []) for each in (one, other))
            yield _with(node, left=left_set, comparators=[right_set])
        case ast.While(test=ast.Name() as rest):
            yield _with(node, test=ast.Compare(rest, [ast.Gt()], [ast.Constant(1)]))
        case ast.If(body=[ast.Assign(value=ast.Constant() as value)]):
            yield _with(node, body=[ast.Return(value)])


def _changed_calls(node: ast.Call) -> Iterator[ast.AST]:
    if isinstance(node.func, ast.Name):
        if node.func.id in _NAMES:
            yield _with(node, func=ast.Name(_NAMES[node.func.id]))
        if node.func.id in ("abs", "sorted", "reversed", "round", "min", "max", "int", "list", "set"):
            yield from node.args[:2]
    elif isinstance(node.func, ast.Attribute):
        if node.func.attr in _METHODS:
            yield _with(node, func=_with(node.func, attr=_METHODS[node.func.attr]))
        if not node.args:
            yield _with(node, args=[ast.Constant(" ")]) if node.func.attr == "split" else node.func.value
    if node.keywords:
        yield _with(node, keywords=node.keywords[:-1])


def _places(node: ast.AST) -> Iterator[tuple[Any, Any, ast.AST]]:
    """Each node that computes something, with the container and key under which it sits."""
    for name, value in ast.iter_fields(node):
        if name in ("annotation", "returns", "decorator_list", "exc", "msg") or isinstance(node, ast.JoinedStr):
            continue
        slots: list[tuple[Any, Any]] = [(node.__dict__, name)]
        for holder, key in [(value, at) for at in range(len(value))] if isinstance(value, list) else slots:
            child = holder[key]
            if isinstance(child, ast.AST) and not (
                isinstance(child, ast.Expr) and isinstance(child.value, ast.Constant)
            ):
                yield holder, key, child
                yield from _places(child)


def mutants(source: str) -> list[Mutant]:
    """Spread evenly, if there are too many."""
    tree = syntax_tree(source)
    edits = [(holder, key, old, new) for holder, key, old in _places(tree) for new in _changes(old)]
    made = {}
    for holder, key, old, new in edits[:: len(edits) // MAX_MUTANTS + 1]:
        holder[key] = new
        lines = zip(*(ast.unparse(node).strip().splitlines() for node in (old, new)), strict=False)
        before, after = next(((one.strip(), two.strip()) for one, two in lines if one != two), ("", ""))
        text = ast.unparse(tree) + "\n"
        made[text] = Mutant(f"has `{after}` for `{before}`", text, _kind(old, new))
        holder[key] = old
    return list(made.values())


def with_opening(source: str, name: str, lines: str) -> str:
    """The source with these lines at the start of a function."""
    tree = syntax_tree(source)
    for node in tree.body:
        if isinstance(node, ast.FunctionDef) and node.name == name:
            at = int(ast.get_docstring(node) is not None)
            node.body[at:at] = syntax_tree(lines).body
    return ast.unparse(tree) + "\n"


def oversights(source: str, function: ast.FunctionDef, args: tuple[Any, ...], *, few_tests: bool) -> Iterator[Mutant]:
    """Where many tests forgive a lost first or last character, the task has probably fixed that character."""
    if re.search(r"= \w+\[0\]|-inf|return max\(.* for ", source) and re.search(r"\bmax\(| > ", source):
        floored = "result = {call}\nreturn max(result, 0) if type(result) in (int, float) else result"
        yield Mutant("starts its search for the largest at 0", wrapped(source, function, floored), "logic")
    for parameter, value in zip(function.args.args, args, strict=False):
        name = parameter.arg
        openings = {mistake: f"{name} = {form.format(name)}" for mistake, form in _OVERSIGHTS.get(type(value), ())}
        if isinstance(value, list | str | dict):
            openings["fails on empty input"] = f"if not {name}: return None"
        for mistake, opening in openings.items():
            if few_tests or "character" not in mistake:
                yield Mutant(mistake, with_opening(source, function.name, opening), "oversight")

"""Arithmetic over the world's positions and sizes, such as `stair.x - stair.size_x / 2`, in metres.

A formula is data: it is parsed, and only the forms below have a meaning. Nothing in it is ever executed.
"""

import ast
import math
import operator
from collections.abc import Callable
from typing import Any

from sayso_core.errors import Infeasible, unknown
from sayso_core.world import Robot, Room, World

MAX_CHARACTERS = 400
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv,
    ast.USub: operator.neg, ast.Not: operator.not_,
    ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge,
}  # fmt: skip
_FUNCTIONS: dict[str, Callable[..., Any]] = {"min": min, "max": max, "abs": abs, "hypot": math.hypot}
MEASURES = ("x", "y", "z", "size_x", "size_y", "size_z", "top", "bottom")


def evaluate(formula: str, world: World) -> float:
    """A comparison gives 1 or 0. Raises Infeasible."""
    try:
        if len(formula) > MAX_CHARACTERS:
            raise ValueError("it is too long")
        value = _value(ast.parse(formula.strip(), mode="eval").body, world)
        if not math.isfinite(value):
            raise ValueError("it isn't finite")
    except (SyntaxError, ValueError, TypeError, ArithmeticError, RecursionError, MemoryError) as error:
        raise Infeasible(f"the formula {formula[:80]!r} has no value: {error}") from error
    return value


def _value(node: ast.expr, world: World) -> float:
    match node:
        case ast.Constant(value=int() | float() as number):
            return float(number)
        case ast.Attribute(value=ast.Name(id=name) | ast.Constant(value=str() as name), attr=measure):
            return _measure(world, name, measure)
        case ast.UnaryOp(op=sign, operand=operand) if type(sign) in _OPERATORS:
            return float(_OPERATORS[type(sign)](_value(operand, world)))
        case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _OPERATORS:
            return float(_OPERATORS[type(sign)](_value(left, world), _value(right, world)))
        case ast.Compare(left=left, ops=signs, comparators=others) if all(type(sign) in _OPERATORS for sign in signs):
            values = [_value(each, world) for each in (left, *others)]
            return float(all(_OPERATORS[type(sign)](*values[index : index + 2]) for index, sign in enumerate(signs)))
        case ast.BoolOp(op=joiner, values=parts):
            return float((all if isinstance(joiner, ast.And) else any)([_value(each, world) for each in parts]))
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]) if name in _FUNCTIONS:
            return float(_FUNCTIONS[name](*(_value(each, world) for each in arguments)))
    raise ValueError(f"{ast.unparse(node)[:40]} is not arithmetic over positions and sizes")


def _measure(world: World, name: str, measure: str) -> float:
    if measure not in MEASURES:
        raise Infeasible(unknown("measure", measure, MEASURES))
    found, centre = world.find(name), world.point(name)
    size = (
        (0.0, 0.0, 0.0) if isinstance(found, Robot) else (*found.size, 0.0) if isinstance(found, Room) else found.size
    )
    return (*centre, *size, centre[2] + size[2] / 2, centre[2] - size[2] / 2)[MEASURES.index(measure)]

"""Works out a figure's formula. It may come from someone else's file, so only arithmetic is understood."""

import ast
import math
import operator
from collections.abc import Callable
from typing import Any

from stamp_dagster.core.errors import InputError, quote
from stamp_dagster.core.figures import Value

_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.Not: operator.not_,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {"min": min, "max": max, "abs": abs, "sqrt": math.sqrt}


def evaluate(formula: str) -> Value:
    try:
        value: Value = _value(ast.parse(formula, mode="eval").body)
    except (SyntaxError, ValueError, TypeError, KeyError, ArithmeticError, RecursionError, MemoryError) as error:
        raise InputError(f"The formula {quote(formula)} is not arithmetic that has a value.") from error
    return value


def _value(node: ast.expr) -> Any:
    match node:
        case ast.Constant(value=int() | float() | str() as constant):
            return constant
        case ast.BinOp(left, op, right):
            return _OPERATORS[type(op)](float(_value(left)), float(_value(right)))
        case ast.UnaryOp(sign, operand):
            return _OPERATORS[type(sign)](_value(operand))
        case ast.BoolOp(joiner, parts):
            return (all if isinstance(joiner, ast.And) else any)(map(_value, parts))
        case ast.Compare(first, signs, rest):
            sides = [_value(one) for one in (first, *rest)]
            return all(_OPERATORS[type(one)](*sides[at : at + 2]) for at, one in enumerate(signs))
        case ast.IfExp(test, then, otherwise):
            return _value(then if _value(test) else otherwise)
        case ast.Call(ast.Name(name), arguments, []):
            return _FUNCTIONS[name](*map(_value, arguments))
    raise ValueError(type(node).__name__)

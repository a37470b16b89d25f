"""Toy models. Each takes a ``Case``. The first three pick one of its options, and the others answer in words."""

import re


def first(case):
    return case.options[0]


def declines(case):
    return next(option for option in case.options if "can't" in option)


def lookup(case):
    """The first option that the context spells out. If there is none, it declines."""
    return next((option for option in case.options if option.lower() in case.context.lower()), declines(case))


def _factors(case):
    return [int(number) for number in re.findall(r"\d+", case.question)]


def hasty(case):
    """Multiplies, but forgets to carry a 2 from the units."""
    first, second = _factors(case)
    carry = first % 10 * second // 10
    return f"It is {first * second - 20 * (carry == 2)}."


def hedges(case):
    """Multiplies by an even number. For an odd one, it offers three answers."""
    first, second = _factors(case)
    product = first * second
    return f"It is {product - 10}, {product} or {product + 10}." if second % 2 else f"It is {product}."

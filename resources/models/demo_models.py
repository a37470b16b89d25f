"""Toy models for the volume demo-typed. Each takes a ``Case``, and returns one of its options."""


def first(case):
    return case.options[0]


def declines(case):
    return next(option for option in case.options if "can't" in option)


def lookup(case):
    """The first option that the context spells out. If there is none, it declines."""
    return next((option for option in case.options if option.lower() in case.context.lower()), declines(case))

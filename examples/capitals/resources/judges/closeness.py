"""A judge that scores how nearly any word of the answer spells the reference."""

from difflib import SequenceMatcher

from stamp_dagster import Case, Grade


def closeness(case: Case) -> Grade:
    words = case.answer.rstrip(".").split()
    score, word = max((SequenceMatcher(None, word.lower(), case.context.lower()).ratio(), word) for word in words)
    return Grade(score, f"The nearest word to {case.context} is {word}, at {score:.2f}.")

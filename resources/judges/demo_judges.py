"""A toy judge, which an answer can fool by listing guesses."""

from stamp_dagster import Case, Grade


def contains(case: Case) -> Grade:
    found = case.context.lower() in case.answer.lower()
    return Grade(found, f"The answer {'has' if found else 'lacks'} the reference, {case.context}.")

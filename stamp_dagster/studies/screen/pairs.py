"""A pair is screened as one text, so a span that starts past the end of ``answer`` is in ``answer_b``."""

import pandas as pd


def with_both_answers(draws: pd.DataFrame) -> pd.DataFrame:
    if "answer_b" not in draws:
        return draws
    return draws.assign(
        answer=draws["answer"].mask(draws["answer_b"] != "", draws["answer"] + "\n\n" + draws["answer_b"])
    )

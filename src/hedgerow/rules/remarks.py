"""What a user should be told about the columns, and about the rule that the search found."""

import re
from collections.abc import Iterator, Sequence

from hedgerow.messages import listed
from hedgerow.rules.dataset import Column, Columns, Dataset, Kind
from hedgerow.rules.rule import Rule
from hedgerow.rules.scan import Floats

_MANY_VALUES = 20
_FEW_ROWS_A_VALUE = 8
_CLOCK_OR_DAY = re.compile(r"\d\d?:\d\d|\d{1,4}([-/.])\d\d?\1\d\d")


def column_notes(data: Dataset, left_out: Sequence[int], rule: Rule) -> Iterator[str]:
    """Name the columns that were left out, were of little use as they stand, or have a hidden unit."""
    if left_out:
        yield (
            f"Left out as a row number or identifier: {listed(map(data.name, left_out))}. "
            "To let the rule use such columns, set keep_identifiers (--keep-identifiers)."
        )
    if not isinstance(data, Columns):
        return
    used = {condition.column for condition in rule.conditions}
    for j in sorted(used):
        if unit := data.column(j).unit:
            yield f"The rule gives the durations in {data.name(j)!r} in {unit}."
    told = {*used, *left_out}
    if poor := [data.name(j) for j in range(data.n_columns) if _is_poor_text(data.column(j), j in told)]:
        yield (
            f"The rule can only match whole values of {listed(poor)}, and sees no order or words in them. "
            "Give a time of day as a number, a date as in 2020-01-31, and a column to each word that matters."
        )


def limit_note(most: int, weights: Floats | None) -> str:
    """For a search that ran into its usual limit on size."""
    text = f"The search stops at {most} conditions, and a longer rule may fit better. Raise max_conditions "
    text += "(--max-conditions) to allow one."
    # Balancing alone leaves the weights with an average under 1.
    if weights is not None and weights.max() > 1 and weights.mean() > 1 - 1e-9:
        text += " Weights above 1 count as repeated rows, so they can make noise look like evidence."
    return text


def _is_poor_text(column: Column, accounted_for: bool) -> bool:
    """Times that were left as text, or values that seldom recur in a column that is not ``accounted_for``."""
    values = column.categories
    if column.kind != Kind.CATEGORY or len(values) <= 2:
        return False
    if _CLOCK_OR_DAY.match(str(values[len(values) // 2])):
        return True
    many = max(_MANY_VALUES, len(column.cells) / _FEW_ROWS_A_VALUE)
    return not accounted_for and len(values) >= many

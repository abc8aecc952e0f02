"""Times in the common spellings, read so that they sort and compare rightly."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import polars as pl

from hedgerow.files import dialect, spellings
from hedgerow.files.grids import stacked, trimmed
from hedgerow.files.numerals import is_missing
from hedgerow.files.reading import DEFAULT_READING, Reading
from hedgerow.messages import InputError

_YEAR_LAST = r"^([01]?\d\.|[0-3]?\d[0-3]\d)(19|20)\d\d$"  # 01.2020 and 31012020 would missort as numbers.
_EITHER_WAY = r"^\d\d?[-/. ]+\d\d?[-/. ]+(\d\d|\d{4})$"


class Times(NamedTuple):
    """Columns of one type: Date, Datetime (in UTC if they had zones), Int64 or Float64."""

    columns: list[pl.Series]
    format: str | None = None  # Set when dates such as 01/02/2020 were read. Pass it back as known_format.


class NotATime(InputError):
    """A cell is no date in any spelling. ``share`` says how many of the distinct cells are not."""

    def __init__(self, message: str, share: float = 1.0) -> None:
        super().__init__(message)
        self.share = share


def read_times(
    columns: Sequence[pl.Series],
    reading: Reading = DEFAULT_READING,
    *,
    known_format: str | None = None,
    guess: bool = True,
    place: Callable[[int], str] = lambda row: f"row {row}",
) -> Times:
    """Read columns of equal length with one format. Columns of dates or numbers keep their values.

    Where day and month could be either way round, ``known_format`` (from an earlier call) settles it.
    Failing that they are refused, unless ``guess`` is on and the order is the same both ways.

    >>> read_times([pl.Series(["1968Q4", "Jan 2020", "13.02.2020"])]).columns[0].cast(pl.String).to_list()
    ['1968-10-01', '2020-01-01', '2020-02-13']
    """
    written = [c for c in columns if not (c.dtype.is_numeric() or c.dtype in (pl.Date, pl.Datetime))]
    cells = trimmed(stacked([column.cast(pl.String) for column in written]))
    distinct = cells.unique(maintain_order=True)
    distinct = distinct.filter(~is_missing(distinct, reading))

    def describe(text: str) -> str:
        column, row = divmod((cells == text).arg_true()[0], len(written[0]))
        return f"{text!r} in column {written[column].name!r} on {place(row)}"

    parsed = _parse(distinct, reading.date_format, known_format, guess, describe)
    values = parsed.columns[0]
    if len(distinct) < len(cells):
        values = cells.replace_strict(distinct, values, default=None, return_dtype=values.dtype)
    pieces = (values.slice(index * len(c), len(c)) for index, c in enumerate(written))
    read = [next(pieces) if any(c is w for w in written) else c.alias("") for c in columns]
    names = [column.name for column in columns]
    return parsed._replace(columns=list(map(pl.Series.alias, _of_one_type(read, names), names)))


def _parse(
    text: pl.Series, given: str | None, known: str | None, guess: bool, describe: Callable[[str], str]
) -> Times:
    """Read distinct texts, none of them missing."""
    moments = spellings.with_format(text, given) if given else spellings.unread(len(text))
    if moments.null_count() == len(text):
        if (numbers := _numbers(text, describe)) is not None:
            return Times([numbers])
        if not (moments := spellings.iso(text)).has_nulls():
            return Times([moments])
    elif not moments.has_nulls():
        return Times([moments], given)

    written, clock, zoned = spellings.split_clock(text)
    days = spellings.dashed(written)
    moments = moments.fill_null(spellings.plain_days(days) + clock)
    unsure = written.str.contains(_EITHER_WAY).fill_null(False) & moments.is_null()
    example = str(written.filter(unsure).first() or "")
    settled = dialect.date_order(given) or dialect.date_order(known)
    orders = [settled] if settled else dialect.date_orders(example)
    readings = {order: moments.fill_null(spellings.ordered_days(days, order) + clock) for order in orders}
    best = min(readings.values(), key=pl.Series.null_count)
    if best.has_nulls():
        row = best.is_null().arg_true()[0]
        source = f"--date-format {given}" if dialect.date_order(given) else f"{known}, as earlier dates did"
        problem = (
            f"does not fit {source}. Correct it, or the format."
            if settled and unsure[row]
            else "is not a date or a number. Correct it, or give its format, as in --date-format %d/%m/%Y."
        )
        raise NotATime(f"{describe(text[row])} {problem}", best.null_count() / len(best))
    if zoned.any() and not zoned.all():
        raise InputError(f"{describe(text.filter(~zoned)[0])} has no time zone, but other times do. Add it.")
    if not example:
        return Times([best])
    plain = moments.drop_nulls()
    converted = text.filter(~unsure).str.contains(r"^\d{4}-\d\d-\d\d").all() and (plain.dt.day() <= 12).all()
    if converted and not settled and (plain.dt.day() != plain.dt.month()).any():
        raise InputError(
            f"{describe(text.filter(unsure)[0])} is not written like {describe(text.filter(~unsure)[0])}. "
            "A spreadsheet may have swapped day and month in the dates that it converted. Write them all "
            "one way, or, if they are right, give --date-format."
        )
    fitting = {_format(order, example): read for order, read in readings.items() if not read.has_nulls()}
    return _choose(fitting, text, guess, describe)


def _numbers(text: pl.Series, describe: Callable[[str], str]) -> pl.Series | None:
    """The texts as numbers, unless they are meant as dates."""
    numbers = text.cast(pl.Float64, strict=False)
    finite = numbers.is_finite().fill_null(False)
    if len(text) and (2 * finite.sum() <= len(text) or text.str.contains(_YEAR_LAST).all()):
        return None
    if not finite.all():
        word = text.filter(~finite)[0]
        raise NotATime(f"{describe(word)} is not a number, as the other times are. Correct it.")
    if text.str.contains(r"^\d{4}\.(1[0-2]|[1-9])$").all() and text.str.ends_with(".10").any():
        return None  # Months, since as numbers 2020.10 would come before 2020.2.
    whole = text.cast(pl.Int64, strict=False)
    return numbers if whole.has_nulls() else whole


def _choose(
    fitting: dict[str, pl.Series], text: pl.Series, guess: bool, describe: Callable[[str], str]
) -> Times:
    """Pick among the formats that fit every date."""
    # Dates that all fall on the first of a month are likelier than the first days of January.
    chosen = max(fitting, key=lambda form: (fitting[form].dt.day() == 1).all())
    rivals = [read for read in fitting.values() if not read.equals(fitting[chosen])]
    if rivals and not (
        guess and all(read.rank("dense").equals(fitting[chosen].rank("dense")) for read in rivals)
    ):
        doubtful = text.filter(rivals[0] != fitting[chosen])[0]
        raise InputError(
            f"Day and month could be either way round in {describe(doubtful)}. "
            f"Say which with {' or '.join(f'--date-format {form}' for form in fitting)}."
        )
    if len(fitting) > 1 and not rivals:  # Such as 01/01/2020, which says nothing about tomorrow's dates.
        return Times([fitting[chosen]])
    return Times([fitting[chosen]], chosen)


def _format(order: str, example: str) -> str:
    mark = next(character for character in example if not character.isdigit())
    form = spellings.ORDERS[order].replace("-", mark)
    return form if example[-4:].isdigit() else form.replace("Y", "y")


def _of_one_type(columns: list[pl.Series], names: list[str]) -> list[pl.Series]:
    columns = [column.fill_nan(None) if column.dtype.is_float() else column for column in columns]
    filled = {name: c.dtype for name, c in zip(names, columns, strict=True) if c.null_count() < len(c)}
    dated = [name for name, dtype in filled.items() if dtype.is_temporal()]
    if not dated:
        whole = all(dtype.is_integer() for dtype in filled.values())
        return [column.cast(pl.Int64 if whole else pl.Float64) for column in columns]
    if numbered := [name for name in filled if name not in dated]:
        raise InputError(f"Column {dated[0]!r} holds dates but {numbered[0]!r} holds numbers. Use one kind.")
    columns = [spellings.in_utc(column) for column in columns]
    daily = all((column == column.dt.truncate("1d")).all() for column in columns)
    return [column.cast(pl.Date) for column in columns] if daily else columns

"""Times in the common spellings, read so that they sort and compare rightly."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import polars as pl

from hedgerow.files import dialect
from hedgerow.files.grids import stacked, trimmed
from hedgerow.files.numerals import is_missing
from hedgerow.files.reading import DEFAULT_READING, Reading
from hedgerow.messages import InputError

_MOMENT = pl.Datetime("us")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_FULL_MONTH = r"(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)\b"
_PARTS = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?<day>.*?)(?:(?:t|,? +)(?<hour>[01]?\d|2[0-4]):(?<minute>[0-5]\d)"
    r"(?::(?<second>[0-5]\d(?:[.,]\d+)?))? ?(?<half>[ap]m)? ?(?<zone>z|utc|gmt|(?:utc|gmt)?[-+]\d\d(?::?\d\d)?)?)?$"
)
# Each spelling, once its punctuation is dashes: its pattern, its rewriting, and the format of that.
_SPELLINGS = [
    (r"\d{4}-\d\d?-\d\d?", "$0", "%Y-%m-%d"),
    (r"(\d{4})(?:-|-?m)(\d\d?)", "$1-$2-1", "%Y-%m-%d"),
    (r"(\d\d?)-(\d{4})", "$2-$1-1", "%Y-%m-%d"),
    (r"(\d{4})-?w(\d\d?)", "$1-$2-1", "%G-%V-%u"),
    (r"(\d{4})-?w(\d\d)-?(\d)", "$1-$2-$3", "%G-%V-%u"),
    (rf"(\d\d?)-?{_MONTH}-?(\d{{4}})", "$3-$2-$1", "%Y-%b-%d"),
    (rf"(\d\d?)-?{_MONTH}-?(\d\d)", "$3-$2-$1", "%y-%b-%d"),
    (rf"{_MONTH}-(\d\d?)-(\d{{4}})", "$3-$1-$2", "%Y-%b-%d"),
    (rf"(\d{{4}})-{_MONTH}-(\d\d?)", "$0", "%Y-%b-%d"),
    (rf"{_MONTH}-?(\d{{4}})", "$2-$1-1", "%Y-%b-%d"),
    (rf"(\d{{4}})-?{_MONTH}", "$1-$2-1", "%Y-%b-%d"),
]
_ORDERS = {"dmy": "%d-%m-%Y", "mdy": "%m-%d-%Y", "ymd": "%Y-%m-%d"}
_EITHER_WAY = r"^\d\d?[-/. ]+\d\d?[-/. ]+(\d\d|\d{4})$"


class Times(NamedTuple):
    """Columns of one type: Date, Datetime (in UTC if they had zones), Int64 or Float64."""

    columns: list[pl.Series]
    format: str | None = None  # Set when dates such as 01/02/2020 were read. Pass it back as known_format.
    ambiguous: bool = False  # Day and month were guessed: the other way gives other dates, in the same order.


class NotATime(InputError):
    """A cell is no date in any spelling. ``share`` says how many of the distinct cells are not."""

    share = 1.0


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

    >>> read_times([pl.Series(["1968Q4", "Jan 2020", "13/02/2020"])]).columns[0].cast(pl.String).to_list()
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
    pieces = (values.slice(index * len(c), len(c)).alias(c.name) for index, c in enumerate(written))
    read = [next(pieces) if any(c is w for w in written) else c for c in columns]
    return parsed._replace(columns=_of_one_type(read))


def _parse(
    text: pl.Series, given: str | None, known: str | None, guess: bool, describe: Callable[[str], str]
) -> Times:
    """Read distinct texts, none of them missing."""
    moments = pl.repeat(None, len(text), dtype=_MOMENT, eager=True)
    if given:
        moments = _with_format(text, given)
    if moments.null_count() == len(text):
        numbers = text.cast(pl.Float64, strict=False)
        if 2 * numbers.is_finite().sum() > len(text) or text.is_empty():
            if len(words := text.filter(~numbers.is_finite().fill_null(False))):
                raise NotATime(f"{describe(words[0])} is not a number, as the other times are. Correct it.")
            whole = text.cast(pl.Int64, strict=False)
            return Times([numbers if whole.has_nulls() else whole])
        if text.str.contains(r"^\d{4}-\d\d-\d\d([T ]\d\d:\d\d:[0-5]\d)?$").all():  # The usual case, quickly.
            full = (text.str.replace("T", " ", literal=True) + " 00:00:00").str.head(19)
            moments = _with_format(full, "%Y-%m-%d %H:%M:%S")
    if not moments.has_nulls():
        return Times([moments], given)

    parts = text.str.to_lowercase().str.extract_groups(_PARTS).struct.unnest()
    zoned = parts["zone"].is_not_null()
    clock = parts.select(_clock()).to_series()
    days = _dashed(parts["day"])
    moments = moments.fill_null(_plain_days(days) + clock)
    unsure = parts["day"].str.contains(_EITHER_WAY).fill_null(False) & moments.is_null()
    settled = dialect.date_order(given) or dialect.date_order(known)
    example = parts["day"].filter(unsure).first()
    orders = [settled] if settled else _orders(str(example)) if example else ["dmy"]
    readings = {order: moments.fill_null(_ordered_days(days, order) + clock) for order in orders}
    best = min(readings.values(), key=pl.Series.null_count)
    if best.has_nulls():
        row = best.is_null().arg_true()[0]
        if settled and unsure[row]:
            source = (
                f"--date-format {given}" if dialect.date_order(given) else f"{known}, as earlier dates did"
            )
            raise InputError(f"{describe(text[row])} does not fit {source}. Correct it, or the format.")
        refusal = NotATime(
            f"{describe(text[row])} is not a date or a number. Correct it, or give its format, "
            "as in --date-format %d/%m/%Y."
        )
        refusal.share = best.null_count() / len(best)
        raise refusal
    if zoned.any() and not zoned.all():
        raise InputError(f"{describe(text.filter(~zoned)[0])} has no time zone, but other times do. Add it.")
    if not example:
        return Times([best])
    fitting = {_format(order, str(example)): read for order, read in readings.items() if not read.has_nulls()}
    return _choose(fitting, text, guess, describe)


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
    return Times([fitting[chosen]], chosen, bool(rivals))


def _orders(example: str) -> list[str]:
    """The orders in which people write a date with this punctuation."""
    if "." in example:
        return ["dmy"]
    return ["dmy", "mdy", "ymd"] if example[2:-2:3] == "--" and len(example) == 8 else ["dmy", "mdy"]


def _format(order: str, example: str) -> str:
    mark = next(character for character in example if not character.isdigit())
    form = _ORDERS[order].replace("-", mark)
    return form if example[-4:].isdigit() else form.replace("Y", "y")


def _dashed(days: pl.Series) -> pl.Series:
    days = days.str.replace(rf"{_MONTH}{_FULL_MONTH}", "$1").str.replace(r"(\d)(st|nd|rd|th)\b", "$1")
    days = days.str.replace_all(r"[-/.,_ ]+", "-").str.replace(r"^q([1-4])-?(\d{4})$", "${2}q$1")
    return days.str.replace_many({"q1": "m1", "q2": "m4", "q3": "m7", "q4": "m10"})


def _plain_days(days: pl.Series) -> pl.Series:
    """The days whose spelling leaves no doubt."""
    read = pl.repeat(None, len(days), dtype=_MOMENT, eager=True)
    for pattern, rewriting, form in _SPELLINGS:
        if read.has_nulls() and (fits := days.str.contains(f"^{pattern}$")).any():
            rewritten = days.str.replace(f"^{pattern}$", rewriting).set(~fits.fill_null(False), None)
            read = read.fill_null(_with_format(rewritten, form))
    return read


def _ordered_days(days: pl.Series, order: str) -> pl.Series:
    long = _with_format(days.str.extract(r"^(\d\d?-\d\d?-\d{4})$"), _ORDERS[order])
    return long.fill_null(_with_format(days.str.extract(r"^(\d\d?-\d\d?-\d\d)$"), _ORDERS[order].lower()))


def _clock() -> pl.Expr:
    """The time since midnight, less the zone's offset."""
    hour, minute = pl.col("hour").cast(pl.Int64, strict=False), pl.col("minute").cast(pl.Int64, strict=False)
    hour = pl.when(pl.col("half").is_null()).then(hour).otherwise(hour % 12 + 12 * (pl.col("half") == "pm"))
    second = pl.col("second").str.replace(",", ".").cast(pl.Float64, strict=False).fill_null(0)
    zone = pl.col("zone").str.replace(":", "").str.extract(r"([-+]\d+)").str.pad_end(5, "0")
    offset = zone.cast(pl.Int64, strict=False).fill_null(0)
    minutes = hour * 60 + minute - offset.sign() * (offset.abs() // 100 * 60 + offset.abs() % 100)
    return (minutes.fill_null(0) * 60_000_000 + (second * 1e6).round().cast(pl.Int64)).cast(pl.Duration("us"))


def _with_format(text: pl.Series, form: str) -> pl.Series:
    if not any(code in form for code in ("%d", "%-d", "%e", "%j", "%u", "%w", "%a", "%F", "%D", "%s", "%+")):
        text, form = text + " 1", form + " %d"  # A month alone stands for its first day.
    try:
        moments = _in_utc(text.str.to_datetime(form, time_unit="us", strict=False, cache=False))
    except pl.exceptions.PolarsError as error:
        raise InputError(f"--date-format {form} cannot be used: {str(error).splitlines()[0]}") from error
    return moments.set((moments.dt.year() < 100).fill_null(False), None)  # %Y would take 20 for a year.


def _in_utc(moments: pl.Series) -> pl.Series:
    if getattr(moments.dtype, "time_zone", None):
        moments = moments.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
    return moments.cast(_MOMENT)


def _of_one_type(columns: list[pl.Series]) -> list[pl.Series]:
    columns = [column.fill_nan(None) if column.dtype.is_float() else column for column in columns]
    filled = [column for column in columns if column.null_count() < len(column)]
    dated = [column for column in filled if column.dtype.is_temporal()]
    if not dated:
        whole = all(column.dtype.is_integer() for column in filled)
        return [column.cast(pl.Int64 if whole else pl.Float64) for column in columns]
    if numbered := [column for column in filled if not column.dtype.is_temporal()]:
        raise InputError(
            f"Column {dated[0].name!r} holds dates but {numbered[0].name!r} holds numbers. Write both one way."
        )
    columns = [_in_utc(column) for column in columns]
    daily = all((column == column.dt.truncate("1d")).all() for column in columns)
    return [column.cast(pl.Date) for column in columns] if daily else columns

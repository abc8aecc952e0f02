"""The common spellings of days and clock times. Each function gives null for text that does not fit."""

import polars as pl

from hedgerow.messages import InputError

_MOMENT = pl.Datetime("us")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_FULL_MONTH = r"(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)\b"
_PARTS = r"""(?x) ^ (?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s)? (?<day>.*?)
    (?: (?:t|,?\s+) (?<hour>[01]?\d|2[0-4]) : (?<minute>[0-5]\d) (?: : (?<second>[0-5]\d(?:[.,]\d+)?) )?
        \s? (?<half>[ap]m)? \s? (?<zone>z|utc|gmt|(?:utc|gmt)?[-+]\d\d(?::?\d\d)?)? )? $"""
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
ORDERS = {"dmy": "%d-%m-%Y", "mdy": "%m-%d-%Y", "ymd": "%Y-%m-%d"}


def split_clock(text: pl.Series) -> tuple[pl.Series, pl.Series, pl.Series]:
    """The text of each day, the time since its midnight in UTC, and whether a zone was given."""
    parts = text.str.to_lowercase().str.extract_groups(_PARTS).struct.unnest()
    return parts["day"], parts.select(_clock()).to_series(), parts["zone"].is_not_null()


def unread(count: int) -> pl.Series:
    """So many moments that are still to be read."""
    return pl.repeat(None, count, dtype=_MOMENT, eager=True)


def iso(text: pl.Series) -> pl.Series:
    """The usual case, quickly: every text is like 2020-01-31, with or without a time and a Z."""
    for pattern in (r"(?-u)^\d{4}-\d\d-\d\d([T ]\d\d:\d\d:[0-5]\d(\.0+)?)?$", r"(?-u)^[-\d]{10}T[:\d]{8}Z$"):
        if text.str.contains(pattern).all():
            full = (text.str.replace("T", " ", literal=True) + " 00:00:00").str.head(19)
            return with_format(full, "%Y-%m-%d %H:%M:%S")
    return unread(len(text))


def dashed(days: pl.Series) -> pl.Series:
    """Days with dashes for punctuation, short month names, and months for quarters."""
    days = days.str.replace(rf"{_MONTH}{_FULL_MONTH}", "$1").str.replace(r"(\d)(st|nd|rd|th)\b", "$1")
    days = days.str.replace_all(r"[-/.,_ ]+", "-").str.replace(r"^q([1-4])-?(\d{4})$", "${2}q$1")
    return days.str.replace_many({"q1": "m1", "q2": "m4", "q3": "m7", "q4": "m10"})


def plain_days(days: pl.Series) -> pl.Series:
    """The days whose spelling leaves no doubt."""
    read = unread(len(days))
    for pattern, rewriting, form in _SPELLINGS:
        if read.has_nulls() and (fits := days.str.contains(f"^{pattern}$")).any():
            rewritten = days.str.replace(f"^{pattern}$", rewriting).set(~fits.fill_null(False), None)
            read = read.fill_null(with_format(rewritten, form))
    return read


def ordered_days(days: pl.Series, order: str) -> pl.Series:
    """The days such as 01-02-2020, read in one of the ``ORDERS``."""
    long = with_format(days.str.extract(r"^(\d\d?-\d\d?-\d{4})$"), ORDERS[order])
    return long.fill_null(with_format(days.str.extract(r"^(\d\d?-\d\d?-\d\d)$"), ORDERS[order].lower()))


def _clock() -> pl.Expr:
    """The time since midnight, less the zone's offset."""
    hour, minute = pl.col("hour").cast(pl.Int64, strict=False), pl.col("minute").cast(pl.Int64, strict=False)
    hour = pl.when(pl.col("half").is_null()).then(hour).otherwise(hour % 12 + 12 * (pl.col("half") == "pm"))
    second = pl.col("second").str.replace(",", ".").cast(pl.Float64, strict=False).fill_null(0)
    zone = pl.col("zone").str.replace(":", "").str.extract(r"([-+]\d+)").str.pad_end(5, "0")
    offset = zone.cast(pl.Int64, strict=False).fill_null(0)
    minutes = hour * 60 + minute - offset.sign() * (offset.abs() // 100 * 60 + offset.abs() % 100)
    return (minutes.fill_null(0) * 60_000_000 + (second * 1e6).round().cast(pl.Int64)).cast(pl.Duration("us"))


def with_format(text: pl.Series, form: str) -> pl.Series:
    """Read with a strftime format. A year of two digits lies between 1950 and 2049."""
    if not any(code in form for code in ("%d", "%-d", "%e", "%j", "%u", "%w", "%a", "%F", "%D", "%s", "%+")):
        text, form = text + " 1", form + " %d"  # A month alone stands for its first day.
    if "%H" in form and "%M" not in form:
        text, form = text + " 0", form + " %M"
    try:
        moments = in_utc(text.str.to_datetime(form, time_unit="us", strict=False, cache=False))
    except pl.exceptions.PolarsError as error:
        raise InputError(f"--date-format {form} cannot be used: {str(error).splitlines()[0]}") from error
    if "%y" in form or "%D" in form:
        moments = moments.dt.offset_by("-100y").zip_with(
            (moments.dt.year() >= 2050).fill_null(False), moments
        )
        if (moments.dt.year() < 1955).any() and (moments.dt.year() >= 2045).any():
            raise InputError(
                "Dates with the years 49 and 50 could be in either century. Write years in full."
            )
    return moments.set((moments.dt.year() < 100).fill_null(False), None)  # %Y would take 20 for a year.


def in_utc(moments: pl.Series) -> pl.Series:
    """Dates or moments as microseconds with no zone."""
    if getattr(moments.dtype, "time_zone", None):
        moments = moments.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
    return moments.cast(_MOMENT)

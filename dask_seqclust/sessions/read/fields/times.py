"""Times in their many spellings, as microseconds in UTC."""

import polars as pl

from dask_seqclust.sessions.read.options import Options

# A time of day alone. A workbook gives it the date of its calendar's start.
CLOCK = r"^(?:1899-12-3. )?([0-9]{1,2}:[0-9]{2}.*)"
_TEXT = pl.col("text")
_MONTH_NAMES = (
    "jan jän ene gen, feb fév fev, mar mär mrz, apr avr abr, may mai mei mag, jun giu, jul lug, "
    "aug aoû ago, sep set, oct okt ott out, nov, dec dez déc dic"
)
MONTHS = {
    name: number
    for number, names in enumerate(_MONTH_NAMES.split(","), 1)
    for name in names.split()
}
_ZONE_HOURS = {
    "z": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "bst": 1, "cet": 1, "cest": 2, "mez": 1,
    "mesz": 2, "eet": 2, "eest": 3, "msk": 3, "jst": 9, "kst": 9, "aest": 10, "aedt": 11,
    "est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7,
}  # fmt: skip
_DATE_AND_CLOCK = (
    r"^(?<date>.*?)(?:(?:t|:|_|,? +(?:at |- )?)(?<hour>[0-9]{1,2})[:.](?<minute>[0-9]{2})"
    r"(?:[:.](?<second>[0-9]{2})(?:[.,:](?<fraction>[0-9]+))?)? ?(?:(?<half>[ap])\.?m\.?)?"
    r" ?(?<zone>[a-z]{1,4})? ?(?:(?<sign>[+-])(?<hours>[0-9]{1,2}):?(?<minutes>[0-9]{2})?)?"
    r"(?: ?[(\[].*| [a-z]{3,4})?(?: (?<late_year>[0-9]{4}))?)?$"
)
_DATE = (
    r"^(?<a>[0-9]{1,4}|\pL{3,9})(?:st|nd|rd|th)?(?<mark>[-/., ]+)"
    r"(?<b>[0-9]{1,2}|\pL{3,9})(?:st|nd|rd|th)?(?:[-/., ]+(?<c>[0-9]{1,4}))?\.?$"
)
_WEEKDAY = r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +"
_COMPACT = r"^((?:19|20)[0-9]{2})(0[1-9]|1[0-2])([0-3][0-9])"
_EXCEL_EPOCH_DAYS = 25_569


def parse_times(
    texts: pl.Series, day_first: bool = False, timezone: str = "UTC", serial_days: bool = False
) -> pl.DataFrame:
    """`time`, null where unreadable, and `order`, for a date like 03/04/2026.

    `order` is "day-first" or "month-first" where the date proves it, and "either" where it
    could be both and the two differ.
    """
    frame = texts.str.strip_chars(" []").to_frame("text").with_row_index("row")
    quick = [
        _epoch(timezone, serial_days),
        _strptime("%d/%b/%Y:%H:%M:%S %z"),
        _strptime("%Y-%m-%dT%H:%M:%S%.f%#z"),
    ]
    done = []
    for spelling in quick:
        frame = frame.with_columns(time=spelling, order=pl.lit(None, pl.String))
        done.append(frame.filter(pl.col("time").is_not_null()))
        frame = frame.filter(pl.col("time").is_null())
    if not frame.is_empty():
        done.append(_spelled_out(frame, day_first, timezone).select(frame.columns))
    return pl.concat(done).sort("row").select("time", "order")


def are_serial_days(sample: pl.Series) -> bool:
    """Whether these are a spreadsheet's days since 1900, as in 46084.4167."""
    days = sample.drop_nulls().str.replace(",", ".").cast(pl.Float64, strict=False).drop_nulls()
    return bool(days.is_between(32_874, 55_000).all() and (days % 1 > 0).any())


def outside_period(time: pl.Expr, options: Options) -> pl.Expr:
    outside = pl.lit(False)
    if options.since:
        outside |= time < round(options.since.timestamp() * 1e6)
    if options.until:
        outside |= time >= round(options.until.timestamp() * 1e6)
    return outside


def _strptime(spelling: str) -> pl.Expr:
    full_year = _TEXT.str.contains("^(../.../)?[0-9]{4}")
    parsed = pl.when(full_year).then(_TEXT).str.to_datetime(spelling, strict=False, cache=False)
    return parsed.dt.epoch("us")


def _epoch(timezone: str, serial_days: bool) -> pl.Expr:
    """An epoch, whose unit shows in its size. A spreadsheet's 1.77E+12 has lost its digits."""
    grouped = _TEXT.str.contains(r"^[0-9]{1,3}([,.'\s][0-9]{3}){3,}$")
    plain = _TEXT.str.contains(r"^[0-9]+([.,][0-9]+)?$|^[0-9]\.[0-9]{9,}[eE]\+?[0-9]+$")
    compact = _TEXT.str.contains(_COMPACT + "([0-9]{4}|[0-9]{6})?$")
    digits = pl.when(plain & ~compact).then(_TEXT).str.replace(",", ".", literal=True)
    digits = pl.coalesce(digits, pl.when(grouped).then(_TEXT).str.replace_all("[^0-9]", ""))
    count = digits.cast(pl.Float64, strict=False)
    if serial_days:
        seconds = ((count - _EXCEL_EPOCH_DAYS) * 86_400).round().cast(pl.Int64, strict=False)
        return _from_local((seconds * 10**6).cast(pl.Datetime("us")), timezone)
    scale = pl.when(count < 1e11).then(1e6).when(count < 1e14).then(1e3)
    scale = scale.when(count < 1e17).then(1.0).when(count < 1e20).then(1e-3)
    return (count * scale).round().cast(pl.Int64, strict=False)


def _from_local(clock: pl.Expr, timezone: str) -> pl.Expr:
    zoned = clock.dt.replace_time_zone(timezone, ambiguous="earliest", non_existent="null")
    return zoned.dt.epoch("us")


def _spelled_out(frame: pl.DataFrame, day_first: bool, timezone: str) -> pl.DataFrame:
    text = _TEXT.str.to_lowercase().str.replace_all(r"\s+", " ").str.replace(_WEEKDAY, "")
    text = text.str.replace_many(["年", "月", "日", " uhr"], ["-", "-", "", ""])
    text = text.str.replace(_COMPACT + "[t ]?([0-9]{2})([0-9]{2})([0-9]{2})", "$1-$2-$3 $4:$5:$6")
    text = text.str.replace(_COMPACT + "([0-9]{2})([0-9]{2})$", "$1-$2-$3 $4:$5")
    text = text.str.replace(_COMPACT, "$1-$2-$3")
    frame = frame.select("row", "text", parts=text.str.extract_groups(_DATE_AND_CLOCK)).unnest(
        "parts"
    )
    dates = frame.select("date", "late_year").unique()
    frame = frame.join(
        _dates(dates, day_first), on=["date", "late_year"], how="left", nulls_equal=True
    )

    def whole(name: str) -> pl.Expr:
        return pl.col(name).cast(pl.Int64).fill_null(0)

    half, hour = pl.col("half"), whole("hour")
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "p"))
    seconds = (hour * 60 + whole("minute")) * 60 + whole("second")
    fraction = pl.col("fraction").str.pad_end(6, "0").str.head(6).cast(pl.Int64).fill_null(0)
    clock = pl.col("day").cast(pl.Int64) * 86_400 * 10**6 + seconds * 10**6 + fraction
    named = pl.col("zone").replace_strict(_ZONE_HOURS, default=None, return_dtype=pl.Int64) * 60
    signed = (whole("hours") * 60 + whole("minutes")) * (1 - 2 * (pl.col("sign") == "-"))
    local = pl.col("zone").is_null() & pl.col("sign").is_null()
    zoned = clock - pl.coalesce(signed, named) * 60 * 10**6
    time = (
        pl.when(local).then(_from_local(clock.cast(pl.Datetime("us")), timezone)).otherwise(zoned)
    )
    on_the_clock = (hour <= 24) & (whole("minute") < 60) & (whole("second") <= 60)
    return frame.with_columns(time=pl.when(on_the_clock).then(time))


def _dates(dates: pl.DataFrame, day_first: bool) -> pl.DataFrame:
    parts = dates.with_columns(parts=pl.col("date").str.extract_groups(_DATE)).unnest("parts")
    a_text, b_text = pl.col("a"), pl.col("b")
    a, b, c = (
        pl.coalesce(
            text.cast(pl.Int32, strict=False),
            text.str.head(3).replace_strict(MONTHS, default=None, return_dtype=pl.Int32),
        )
        for text in (a_text, b_text, pl.coalesce("c", "late_year"))
    )
    year_first = a_text.str.contains("^[0-9]{4}$")
    month_named_first = a_text.str.contains(r"^\pL")
    day_known_first = b_text.str.contains(r"^\pL") | pl.col("mark").str.starts_with(".")
    open_order = ~(year_first | month_named_first | day_known_first)
    swapped = month_named_first | (open_order & (not day_first))
    century = pl.when(c < 70).then(2000).when(c < 100).then(1900).otherwise(0)
    year = pl.when(year_first).then(a).otherwise(c + century)
    month = pl.when(swapped).then(a).otherwise(b)
    day = pl.when(year_first).then(c).when(swapped).then(b).otherwise(a)
    order = pl.coalesce(
        pl.when((a > 12) & (b <= 12)).then(pl.lit("day-first")),
        pl.when((b > 12) & (a <= 12)).then(pl.lit("month-first")),
        pl.when((a != b) & (a <= 12)).then(pl.lit("either")),
    )
    return parts.select(
        "date",
        "late_year",
        day=pl.format("{}-{}-{}", year, month, day).str.to_date("%Y-%m-%d", strict=False),
        order=pl.when(open_order & c.is_not_null()).then(order),
    )


def number(text: pl.Expr) -> pl.Expr:
    """As spreadsheets write it: "1,234", "1 234,5", "1.234.567" or "1E+03"."""
    grouped = text.str.contains(r"^[0-9]{1,3}([,'\s][0-9]{3})+(\.[0-9]+)?$")
    dotted = text.str.contains(r"^[0-9]{1,3}([.\s][0-9]{3}){2,}(,[0-9]+)?$")
    digits = pl.coalesce(
        pl.when(grouped).then(text.str.replace_all(r"[,'\s]", "")),
        pl.when(dotted).then(text.str.replace_all(r"[.\s]", "")),
        text,
    )
    return digits.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)


def code(text: pl.Expr) -> pl.Expr:
    """A whole number in its plain spelling, though a table had it as "1.0". Other text stays."""
    value = text.cast(pl.Float64, strict=False)
    return pl.coalesce(
        pl.when(value % 1 == 0).then(value).cast(pl.Int64, strict=False).cast(pl.String), text
    )

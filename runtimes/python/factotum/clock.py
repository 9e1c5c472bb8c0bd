"""Time zones. WASI's C library knows only UTC, so the broker describes the others."""

import calendar
import gc
import io
import math
import re
import sys
import time
import zoneinfo
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from functools import cache
from typing import Any

from . import host, missing

native_now = vars(datetime)["now"]
native_fromtimestamp = vars(datetime)["fromtimestamp"]
native_timestamp = datetime.timestamp
native_astimezone = datetime.astimezone
native_asctime = time.asctime
native_strftime = time.strftime

NO_LIST = "this sandbox cannot list zones: ask for one by name"
DIRECTIVE = re.compile(r"%([-_0^]?)(.?)", re.DOTALL)
ZONED = re.compile("%[zZs]")


def load(key: str) -> io.BytesIO:
    data = host.ask(host.ZONE, key.encode()) if key else b""
    if not data:
        raise zoneinfo.ZoneInfoNotFoundError(f"No time zone found with key {key}")
    return io.BytesIO(data)


@cache
def local() -> zoneinfo.ZoneInfo:
    """The owner's zone, fetched when a run first needs it."""
    return zoneinfo.ZoneInfo.from_file(io.BytesIO(host.ask(host.ZONE)))


def now(cls: type[datetime], tz: tzinfo | None = None) -> datetime:
    return native_now(cls, local()).replace(tzinfo=None) if tz is None else native_now(cls, tz)


def fromtimestamp(cls: type[datetime], timestamp: float, tz: tzinfo | None = None) -> datetime:
    if tz is None:
        return native_fromtimestamp(cls, timestamp, local()).replace(tzinfo=None)
    return native_fromtimestamp(cls, timestamp, tz)


def date_fromtimestamp(cls: type[date], timestamp: float) -> date:
    return cls(*localtime(timestamp)[:3])


def aware(moment: datetime) -> datetime:
    return moment.replace(tzinfo=local()) if moment.utcoffset() is None else moment


def timestamp(self: datetime) -> float:
    return native_timestamp(aware(self))


def astimezone(self: datetime, tz: tzinfo | None = None) -> datetime:
    utc = native_astimezone(aware(self), UTC)
    if tz is None:
        here = native_astimezone(utc, local())
        tz = timezone(here.utcoffset() or timedelta(), here.tzname() or "")
    return native_astimezone(self if self.tzinfo is tz else utc, tz)


def localtime(seconds: float | None = None) -> time.struct_time:
    moment: datetime = native_fromtimestamp(datetime, math.floor(time.time() if seconds is None else seconds), local())
    offset = int((moment.utcoffset() or timedelta()).total_seconds())
    return time.struct_time((*moment.timetuple(), moment.tzname(), offset))


def mktime(fields: Sequence[int]) -> float:
    year, month = divmod(fields[0] * 12 + fields[1] - 1, 12)
    wall = datetime(year, month + 1, 1) + timedelta(fields[2] - 1, fields[3] * 3600 + fields[4] * 60 + fields[5])
    first, second = wall.replace(tzinfo=local()), wall.replace(tzinfo=local(), fold=1)
    return native_timestamp(second if fields[8] == 0 and first.dst() and not second.dst() else first)


def strftime(pattern: str, fields: Any = None) -> str:
    fields = localtime() if fields is None else fields
    # The C library returns nothing at all for a pattern with one directive that it does not know.
    text = "" if ZONED.search(pattern) else native_strftime(pattern, fields)
    return text or DIRECTIVE.sub(lambda found: directive(found[1], found[2], fields), pattern)


def directive(flag: str, letter: str, fields: Any) -> str:
    """Expand one directive of strftime as Linux does."""
    offset: int | None = getattr(fields, "tm_gmtoff", None)
    if flag == "^":
        return directive("", letter, fields).upper()
    match letter:
        case "z" if offset is not None:
            return "{}{:02}{:02}".format("-" if offset < 0 else "+", *divmod(abs(offset) // 60, 60))
        case "Z" if offset is not None:
            return fields.tm_zone
        case "s":
            return str(int(mktime(fields)))
        case "P":
            return native_strftime("%p", fields).lower()
        case "k" | "l":
            return directive(flag or "_", "H" if letter == "k" else "I", fields)
        case _:
            pattern = f"%{flag}{letter}"
            return native_strftime(pattern, fields) or ("" if letter in ("z", "Z") else pattern)


def asctime(fields: Any = None) -> str:
    return native_asctime(localtime() if fields is None else fields)


def ctime(seconds: float | None = None) -> str:
    return native_asctime(localtime(seconds))


def constant(name: str) -> object:
    """Work out time.timezone and its kin on first use, as CPython does at start-up."""
    if name not in ("timezone", "altzone", "daylight", "tzname"):
        raise AttributeError(f"module 'time' has no attribute {name!r}")
    seasons = [localtime(calendar.timegm((time.gmtime().tm_year, month, 1, 0, 0, 0))) for month in (1, 7)]
    winter, summer = sorted(seasons, key=lambda season: season.tm_gmtoff)
    time.__dict__.update(
        timezone=-winter.tm_gmtoff,
        altzone=-summer.tm_gmtoff,
        daylight=int(winter.tm_gmtoff != summer.tm_gmtoff),
        tzname=(winter.tm_zone, summer.tm_zone),
    )
    return time.__dict__[name]


def amend(kind: type, **methods: object) -> None:
    """Replace methods of a built-in type. A subclass would not be the type of what the C code returns."""
    gc.get_referents(vars(kind))[0].update(methods)
    vars(sys)["_clear_type_cache"]()


def install() -> None:
    zoneinfo.reset_tzpath(())
    vars(sys.modules["zoneinfo._common"])["load_tzdata"] = load
    zoneinfo.available_timezones = missing.refuse(NotImplementedError, NO_LIST)
    amend(date, fromtimestamp=classmethod(date_fromtimestamp))
    amend(datetime, now=classmethod(now), fromtimestamp=classmethod(fromtimestamp))
    amend(datetime, timestamp=timestamp, astimezone=astimezone)
    for name in ("timezone", "altzone", "daylight", "tzname"):
        time.__dict__.pop(name, None)
    time.__dict__.update(
        localtime=localtime, mktime=mktime, strftime=strftime, asctime=asctime, ctime=ctime, __getattr__=constant
    )
    # WASI has no clock of processor time. This one, too, starts with the run.
    time.__dict__.update(process_time=time.monotonic, process_time_ns=time.monotonic_ns)

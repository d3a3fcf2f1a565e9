"""One shape for every character check, film proof and mount check."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Literal

Status = Literal["pass", "warn", "fail", "skipped", "waived"]

WORST_FIRST: tuple[Status, ...] = ("fail", "warn", "waived", "skipped", "pass")

DIGITS = 3  # significant ones, in a measure that is shown to a person; also the most decimals of a unit not below
MOST_DECIMALS = {"mm": 2, "m/s": 2, "%": 2, "×": 2, "°": 1, "px": 1, "dB": 1, "frames": 1}  # finer is noise
MOST_EXTRA_DIGITS = 4  # to show that a measure breaks its limit by a hair
SMALL_M = 0.1  # a shorter length is given in millimetres


@dataclass(frozen=True)
class Finding:
    """A measure beside its limit, and what that means for the artist."""

    id: str
    status: Status
    message: str
    measured: float | None = None
    limit: float | None = None
    unit: str = ""  # of both numbers: "m", "°", "s", "px", "frames"; empty for a count or a ratio
    cure: str = ""
    frame: int | None = None  # the worst one
    node: str | None = None  # the bone or part concerned, by name

    @classmethod
    def at_most(
        cls,
        id: str,
        measured: float,
        limit: float,
        message: str,
        *,
        unit: str = "",
        cure: str = "",
        frame: int | None = None,
        node: str | None = None,
    ) -> "Finding":
        """Passes while `measured` is within `limit`; NaN fails. Only a failure keeps its cure."""
        finding = cls(id, "fail", message, float(measured), float(limit), unit, cure, frame, node)
        return replace(finding, status="pass", cure="") if measured <= limit else finding

    @classmethod
    def skipped(cls, id: str, why: str) -> "Finding":
        return cls(id, "skipped", why)

    @property
    def shown(self) -> tuple[str, str]:
        """Its measure and its limit, for a person. Either may be empty."""
        return beside_limit(self.measured, self.limit, self.unit, self.status == "pass")

    def to_json(self) -> dict[str, Any]:
        """Six significant digits, so that rounding noise does not change a data file. JSON has no NaN: it is null."""
        return vars(self) | {"measured": _rounded(self.measured), "limit": _rounded(self.limit)}

    @classmethod
    def from_json(cls, entry: Mapping[str, Any]) -> "Finding":
        return cls(**{field.name: entry[field.name] for field in fields(cls) if field.name in entry})


def _rounded(number: float | None) -> float | None:
    return float(f"{number:.6g}") if number is not None and math.isfinite(number) else None


def any_failed(findings: Iterable[Finding]) -> bool:
    return any(finding.status == "fail" for finding in findings)


def overall(findings: Iterable[Finding]) -> Status:
    """The status that sums up a subject. It is `skipped` only where nothing at all was measured."""
    present = {finding.status for finding in findings}
    ranked: tuple[Status, ...] = ("fail", "warn", "waived", "pass")
    return next((status for status in ranked if status in present), "skipped")


def in_words(name: str) -> str:
    """`leftUpperArm` and `left_upper_arm` as "left upper arm"."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name).lower()


def quantity(number: float | None, unit: str, beyond: float | None = None) -> str:
    """A measure as people read it: 0.0004 m is "0.4 mm". site/js/page/measures.js does the same.

    One that breaks a limit is given with that as `beyond`. It then gets the digits that tell the two apart.
    """
    if number is None:
        return ""
    if not math.isfinite(number):
        return "not a number"
    like_its_limit = beyond is not None and abs(beyond) < SMALL_M and abs(number) < 1
    scale, unit = (1000, "mm") if unit == "m" and (abs(number) < SMALL_M or like_its_limit) else (1, unit)
    telling = (
        extra
        for extra in range(MOST_EXTRA_DIGITS + 1)
        if beyond is None or _as_said(number * scale, unit, extra) != _as_said(beyond * scale, unit, extra)
    )
    digits = f"{_as_said(number * scale, unit, next(telling, 0)):,.{DIGITS + MOST_EXTRA_DIGITS}f}"
    digits = digits.rstrip("0").rstrip(".")
    if unit in ("", "°", "%", "×"):
        return digits + unit
    return f"{digits} {'frame' if (digits, unit) == ('1', 'frames') else unit}"


def _as_said(number: float, unit: str, extra_digits: int) -> float:
    """A half is rounded away from zero, and nothing becomes minus zero."""
    significant = DIGITS - 1 - math.floor(math.log10(abs(number))) if number else DIGITS
    steps = 10.0 ** (max(min(significant, MOST_DECIMALS.get(unit, DIGITS)), 0) + extra_digits)
    return math.copysign(math.floor(abs(number) * steps + 0.5), number) / steps + 0.0


def beside_limit(measured: float | None, limit: float | None, unit: str, passed: bool) -> tuple[str, str]:
    """A measure and its limit in words that agree with its status: ("1.75 m", "at least 1.7 m")."""
    if limit is None:
        return quantity(measured, unit), ""
    if measured is None or not math.isfinite(measured):
        return quantity(measured, unit), f"limit {quantity(limit, unit)}"
    if unit == "m" and min(abs(measured), abs(limit)) < SMALL_M and max(abs(measured), abs(limit)) < 1:
        measured, limit, unit = 1000 * measured, 1000 * limit, "mm"  # one unit for both
    amount = quantity(measured, unit, None if passed else limit)
    if measured != limit and (measured > limit) == passed:
        return amount, f"at least {quantity(limit, unit)}"
    if limit == 0 and unit in ("", "frames", "%"):
        return ("none", "") if measured == 0 else (amount + " found" * (unit == ""), "none allowed")
    return amount, f"limit {quantity(limit, unit)}"

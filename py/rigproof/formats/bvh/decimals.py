"""Rows of plain decimal numbers, read as integers and then scaled. NumPy's own reader takes three times as long."""

import numpy as np

from rigproof.kinematics.rotations import Floats

BLOCK = 2**13  # numbers read at once, so that they stay in the cache
MOST_PLACES = 60  # that a decimal point is moved, either way
MOST_WHOLE = 10**18  # more digits than these may have overflowed

_PLAIN = b"0123456789+-. \t\n"
_EXPONENTS_APART = bytes.maketrans(b"eE", b"  ")
_POWERS = np.array([float(f"1e{power}") for power in range(-MOST_PLACES, MOST_PLACES + 1)])


def read_decimals(rows: list[str], width: int) -> Floats | None:
    """(rows, width); or None unless each row is `width` numbers such as -12, .5 or 1.5e-3, with blanks between."""
    if not rows or len(rows) * width > sum(map(len, rows)):
        return None
    values, step = np.empty((len(rows), width)), max(BLOCK // width, 1)
    for start in range(0, len(rows), step):
        block = _numbers("\n".join(["", *rows[start : start + step], ""]).encode(errors="replace"), width)
        if block is None:
            return None
        values[start : start + step] = block.reshape(-1, width)
    return values


def _numbers(text: bytes, width: int) -> Floats | None:
    """`text` begins and ends with a line break. Its *words* are the numbers, and their exponents apart from them."""
    marks = text.translate(None, _PLAIN)
    if marks.strip(b"eE"):
        return None
    written = np.frombuffer(text, np.uint8)
    text = text.translate(_EXPONENTS_APART) if marks else text
    letters = np.frombuffer(text, np.uint8)
    solid = letters > ord(" ")
    edges = (solid[1:] != solid[:-1]).nonzero()[0]
    before, last = edges[::2], edges[1::2]
    places = _places(letters, before, last)
    if places is None:
        return None
    wholes = np.fromstring(text.replace(b".", b""), np.int64, sep=" ")
    if marks:
        is_number = written[before] <= ord(" ")
        raised = (~is_number).nonzero()[0] - 1
        if len(raised) != len(marks) or raised[0] < 0 or not is_number[raised].all():
            return None
        if (last[raised] + 1 != before[raised + 1]).any() or (places[raised + 1] >= 0).any():
            return None
        places = np.maximum(places, 0)
        places[raised] -= wholes[raised + 1].clip(-999, 999).astype(np.intp)
        wholes, places, before = wholes[is_number], places[is_number], before[is_number]
    else:
        places = np.maximum(places, 0)
    counts = before.searchsorted((letters == ord("\n")).nonzero()[0])
    if (counts[1:] - counts[:-1] != width).any() or np.abs(places).max() > MOST_PLACES:
        return None
    return wholes / _POWERS[places + MOST_PLACES] if wholes.min() > -MOST_WHOLE and wholes.max() < MOST_WHOLE else None


def _places(letters: np.ndarray, before: np.ndarray, last: np.ndarray) -> np.ndarray | None:
    """Each word's digits after its point, or -1. None unless each has a digit, a point at most, and no sign within."""
    first, dots = letters[1:][before], (letters == ord(".")).nonzero()[0]
    signed = first < ord(".")
    if np.count_nonzero(signed) != np.count_nonzero((letters > ord(" ")) & (letters < ord("."))):
        return None
    if len(dots) == len(last) and (dots > before).all() and (dots <= last).all():
        places = last - dots
    else:
        owners, places = last.searchsorted(dots), np.full(len(last), -1, np.intp)
        if (owners[1:] == owners[:-1]).any():
            return None
        places[owners] = last[owners] - dots
    return places if len(last) and (last - before - signed > (places >= 0)).all() else None

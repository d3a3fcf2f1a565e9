"""The bit streams of EXT_meshopt_compression and KHR_meshopt_compression, decoded with NumPy alone.

The only binding on PyPI is an alpha that needs a compiler, so this follows the extensions' appendices instead.
"""

from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]

_GROUP = 16  # deltas that share one bit width
_WIDTHS_V0 = (0, 2, 4, 8)
_WIDTHS_V1 = ((0, 1, 2, 4), (1, 2, 4, 8))  # by a byte's control bits; 2 means all zeros, 3 means stored as is


def decode_meshopt(data: bytes, count: int, stride: int, mode: str, transform: str) -> bytes:
    """`count * stride` bytes. Raises ValueError for data that is not what the arguments say."""
    try:
        if mode == "ATTRIBUTES" and stride % 4 == 0 and 0 < stride <= 256 and transform in _FILTERS:
            with np.errstate(all="ignore"):
                return _FILTERS[transform](_attributes(data, count, stride)).tobytes()
        if mode in ("TRIANGLES", "INDICES") and stride in (2, 4):
            indices = _triangles(data, count) if mode == "TRIANGLES" else _sequence(data, count)
            return np.array(indices, dtype=np.int64).astype(f"<u{stride}").tobytes()
    except (IndexError, StopIteration):
        raise ValueError("it is cut short") from None
    raise ValueError(f"mode {mode[:20]}, filter {transform[:20]} and stride {stride} do not go together")


def _attributes(data: bytes, count: int, stride: int) -> Bytes:
    if data[0] not in (0xA0, 0xA1):
        raise ValueError("unknown attribute header")
    modern = data[0] == 0xA1
    tail_size = stride + modern * stride // 4
    block = min(8192 // stride & ~15, 256)
    starts, end = _scan(data, count, stride, block, modern)
    if end != len(data) - max(tail_size, 24 if modern else 32):
        raise ValueError("its length does not match its count")
    source = np.frombuffer(data + bytes(2 * _GROUP), np.uint8)
    deltas = np.zeros((-(-count // block) * stride * block // _GROUP, _GROUP), np.uint8)
    for width, found in starts.items():
        slots, offsets = np.array(found, dtype=np.intp).reshape(-1, 2).T
        deltas[slots] = _groups(source, offsets, width)
    rows = deltas.reshape(-1, stride, block).transpose(0, 2, 1).reshape(-1, stride)[:count]
    tail = np.frombuffer(data[-tail_size:], np.uint8)
    words = [
        _accumulated(
            rows[:, at : at + 4].copy(), tail[at : at + 4].copy(), int(tail[stride + at // 4]) if modern else 0
        )
        for at in range(0, stride, 4)
    ]
    return np.concatenate(words, axis=1)


def _scan(data: bytes, count: int, stride: int, block: int, modern: bool) -> tuple[dict[int, list[int]], int]:
    """For each bit width, its groups as slot, offset, slot, offset... A group's size depends on its content."""
    starts: dict[int, list[int]] = {1: [], 2: [], 4: [], 8: []}
    at, first_slot = 1, 0
    for done in range(0, count, block):
        elements = min(block, count - done)
        groups, controls = -(-elements // _GROUP), at
        at += modern * stride // 4
        for byte in range(stride):
            control = data[controls + byte // 4] >> byte % 4 * 2 & 3 if modern else 0
            if control == 3:
                for group in range(groups):
                    starts[8] += (first_slot + group, at + group * _GROUP)
                at += elements
            elif control != 2:
                at = _scan_groups(data, at, groups, _WIDTHS_V1[control] if modern else _WIDTHS_V0, first_slot, starts)
            first_slot += block // _GROUP
        if at > len(data):
            raise IndexError
    return starts, at


def _scan_groups(
    data: bytes, at: int, groups: int, widths: tuple[int, ...], first_slot: int, starts: dict[int, list[int]]
) -> int:
    header = int.from_bytes(data[at : at + (groups + 3) // 4], "little")
    at += (groups + 3) // 4
    for group in range(groups if header or widths[0] else 0):  # morph targets are mostly runs of zeros
        if width := widths[header >> 2 * group & 3]:
            starts[width] += (first_slot + group, at)
            bits = int.from_bytes(data[at : at + 2 * width]) if width < 8 else 0
            if width == 2:
                bits &= bits >> 1 & 0x55555555
            elif width == 4:
                bits &= bits >> 1
                bits &= bits >> 2 & 0x1111111111111111
            at += 2 * width + bits.bit_count()  # each field of all ones stands for one whole byte that follows
    return at


def _groups(source: Bytes, offsets: NDArray[np.intp], width: int) -> Bytes:
    packed = source[offsets[:, None] + np.arange(2 * width)]
    if width == 8:
        return np.asarray(packed)
    shifts = np.arange(0, 8, width, dtype=np.uint8)[:: 1 if width == 1 else -1]
    escape = np.uint8(2**width - 1)
    fields = (packed[:, :, None] >> shifts & escape).reshape(-1, _GROUP)
    escaped = fields == escape
    whole = source[offsets[:, None] + 2 * width - 1 + np.cumsum(escaped, axis=1)]
    return np.asarray(np.where(escaped, whole, fields))


def _accumulated(deltas: Bytes, base: Bytes, channel: int) -> Bytes:
    """Four bytes of every element, from their differences."""
    if channel & 3 == 3:
        raise ValueError("unknown channel mode")
    if channel & 3 == 2:
        words, turn = deltas.view("<u4"), channel >> 4
        turned = words >> turn | words << (32 - turn) % 32
        return np.asarray(np.bitwise_xor.accumulate(turned, axis=0) ^ base.view("<u4")).view(np.uint8)
    kind = np.dtype("<u2" if channel & 3 else "u1")
    zigzag = deltas.view(kind)
    sums = np.cumsum(zigzag >> 1 ^ -(zigzag & 1), axis=0, dtype=kind) + base.view(kind)
    return np.asarray(sums).view(np.uint8)


def _octahedral(rows: Bytes) -> NDArray[Any]:
    stored = _four_signed(rows)
    flat = stored[:, :2] / stored[:, 2:3]
    z = 1 - np.abs(flat).sum(axis=1, keepdims=True)
    vectors = np.concatenate([flat + np.where(flat >= 0, 1, -1) * np.minimum(z, 0), z], axis=1)
    stored[:, :3] = np.rint(vectors * np.iinfo(stored.dtype).max / np.linalg.norm(vectors, axis=1, keepdims=True))
    return stored


def _quaternion(rows: Bytes) -> NDArray[Any]:
    if rows.shape[1] != 8:
        raise ValueError("a quaternion takes 8 bytes")
    stored = _four_signed(rows)
    small = stored[:, :3] / (stored[:, 3:] | 3) / np.sqrt(2)
    largest = np.sqrt(np.maximum(1 - np.sum(small * small, axis=1, keepdims=True), 0))
    places = ((stored[:, 3:] & 3) + np.arange(4)) % 4
    np.put_along_axis(stored, places, np.rint(np.concatenate([largest, small], axis=1) * 32767), axis=1)
    return stored


def _exponential(rows: Bytes) -> NDArray[Any]:
    words = rows.view("<i4")
    return np.asarray(np.ldexp((words << 8 >> 8).astype("<f4"), words >> 24))


def _colour(rows: Bytes) -> NDArray[Any]:
    signed = _four_signed(rows)
    unsigned = signed.view(f"<u{signed.itemsize}")
    luma, alpha = unsigned[:, ::3].astype(np.int32).T
    orange, green = signed[:, 1:3].astype(np.int32).T
    full = (1 << np.frexp(alpha)[1]) - 1  # alpha's highest bit marks the precision
    alpha = (alpha & full >> 1) << 1 | alpha & 1
    channels = np.stack([luma + orange - green, luma + green, luma - orange - green, alpha], axis=1)
    return np.asarray(np.rint(channels * (np.iinfo(unsigned.dtype).max / full[:, None])).astype(unsigned.dtype))


def _four_signed(rows: Bytes) -> NDArray[Any]:
    if rows.shape[1] not in (4, 8):
        raise ValueError("this filter takes 4 or 8 bytes")
    return rows.view(f"<i{rows.shape[1] // 4}")


_FILTERS: dict[str, Callable[[Bytes], NDArray[Any]]] = {
    "NONE": np.asarray,
    "OCTAHEDRAL": _octahedral,
    "QUATERNION": _quaternion,
    "EXPONENTIAL": _exponential,
    "COLOR": _colour,
}


def _varint(stream: Iterator[int]) -> int:
    value = 0
    for shift in range(0, 35, 7):
        byte = next(stream)
        value |= (byte & 127) << shift
        if byte < 128:
            break
    return value


def _signed(zigzag: int) -> int:
    return zigzag >> 1 ^ -(zigzag & 1)


def _sequence(data: bytes, count: int) -> list[int]:
    if data[0] not in (0xD0, 0xD1):
        raise ValueError("unknown index header")
    stream, baselines, indices = iter(data[1:-4]), [0, 0], []
    for _ in range(count):
        code = _varint(stream)
        baselines[code & 1] += _signed(code >> 1)
        indices.append(baselines[code & 1])
    return indices


def _triangles(data: bytes, count: int) -> list[int]:
    """Each code builds a triangle on a recent edge, or from corners that are new, recent or spelt out."""
    if data[0] not in (0xE0, 0xE1) or count % 3 or len(data) < 17 + count // 3:
        raise ValueError("unknown triangle header, or too few bytes")
    first_special = 13 if data[0] == 0xE1 else 15
    stream, table = iter(data[1 + count // 3 : -16]), data[-16:]
    edges, recent = deque([(0, 0)] * 16, maxlen=16), deque([0] * 16, maxlen=16)
    fresh = last = 0
    indices: list[int] = []
    for code in data[1 : 1 + count // 3]:
        low = code & 15
        if code < 0xF0:
            a, b = edges[code >> 4]
            if low == 0:
                c, fresh = fresh, fresh + 1
            elif low < first_special:
                c = recent[low]
            else:
                c = last = last + (_signed(_varint(stream)) if low == 15 else 2 * low - 27)
            if not 0 < low < first_special:
                recent.appendleft(c)
        else:
            extra = table[low] if low < 14 else next(stream)
            if low >= 14 and extra == 0:
                fresh = 0
            corners, before = [], tuple(recent)
            for source in (15 if low == 15 else 0, extra >> 4, extra & 15):
                if source == 0:
                    corner, fresh = fresh, fresh + 1
                elif source == 15:
                    corner = last = last + _signed(_varint(stream))
                else:
                    corner = before[source - 1]
                corners.append(corner)
                if source in (0, 15):
                    recent.appendleft(corner)
            a, b, c = corners
            edges.appendleft((b, a))
        edges.extendleft(((c, b), (a, c)))
        indices += (a, b, c)
    return indices

import random
import struct
import zlib

import pytest

from rigproof.errors import InputError
from rigproof.jobs.check import check
from support.fbx.text_files import WALKER, TextFile, opened, textured

HEADER = WALKER[:27]
TEXT = textured("a.png").text()


def record(start, values=b"", count=0, inside=0):
    """The head of a binary record whose children take `inside` bytes."""
    return struct.pack("<IIIB", start + 14 + len(values) + inside, count, len(values), 1) + b"A" + values


def zeros(count, stored):
    return b"d" + struct.pack("<III", count, 1, len(stored)) + stored


def built(make):
    make(file := TextFile())
    return file.text().encode()


def looped(file):
    first = file.add("Model", "Snake", "Null")
    file.connect(first, file.node("Tail", first))


def chained(file):
    node = 0
    for _ in range(2001):
        node = file.node("Link", node)


def keyed(times, values):
    return built(lambda file: file.keys(file.take("Long"), file.node("Hips"), "Lcl_Translation", times, X=values))


def with_a_flipped_bit():
    at = WALKER.index(b"\x78\x01", WALKER.index(b"Vertices"))
    stream = zlib.decompressobj()
    stream.decompress(WALKER[at:])
    last = len(WALKER) - len(stream.unused_data) - 1
    return WALKER[:last] + bytes([WALKER[last] ^ 1]) + WALKER[last + 1 :]


REFUSED = {
    "the file is empty": b"",
    "Git LFS": b"version https://git-lfs.github.com/spec/v1",
    "not an FBX file": b"HIERARCHY",
    r"version 6.1 \(6100\)": TEXT.replace("7400", "6100").encode(),
    r"version 9.0": WALKER[:23] + struct.pack("<I", 9000) + WALKER[27:],
    "fails its checksum": with_a_flipped_bit(),
    "32 levels of nesting": HEADER
    + b"".join(record(27 + 14 * n, inside=14 * (999 - n)) for n in range(1000))
    + bytes(99),
    "limit of 32 levels": (TEXT + "A: {\n" * 100_000).encode(),
    "100,000,000 numbers": HEADER + record(27, zeros(2**31, zlib.compress(bytes(99))), 1) + bytes(200),
    "array at byte 41 is short": HEADER + record(27, zeros(10**7, zlib.compress(bytes(99))), 1) + bytes(200),
    "transforms .* limit is 10,000,000": keyed((0, 10**6), (0, 1)),
    "nodes in one chain": built(chained),
    '"Snake": it is its own ancestor': built(looped),
    "it has no nodes": built(lambda file: file.add("Material", into=0)),
    '"Long": its key times run backwards': keyed((1, 0), (0, 1)),
    "2 key times but 1 values": keyed((0, 1), (0,)),
    "not a finite number": keyed((0, 1), (0, float("nan"))),
    "spheric": built(lambda file: file.node("Ball", RotationOrder=6)),
    "a vertex that it does not have": built(lambda file: file.mesh(file.node("Card"), polygons=[(0, 1, 7)])),
    "weights do not fit": built(lambda file: file.skin(file.mesh(file.node("Card")), {file.node("Bone"): {9: 1}})),
    "its unit is 0 cm": TEXT.replace('"A",100', '"A",0').encode(),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_cannot_be_read_right_is_refused_by_name(cause):
    with pytest.raises(InputError, match=f"^scene.fbx.*{cause}"):
        opened(REFUSED[cause])


@pytest.mark.parametrize("whole", [WALKER, TEXT.encode()], ids=["binary", "text"])
def test_a_file_cut_anywhere_in_its_content_is_refused(whole):
    content = len(whole) - (200 if whole is WALKER else 2)
    for size in (22, 30, *range(60, content, content // 25), content):
        with pytest.raises(InputError, match="cut short"):
            opened(whole[:size])


def test_a_file_over_the_size_limit_never_reaches_the_parser(monkeypatch):
    monkeypatch.setattr("rigproof.formats.fbx.records.MAX_BYTES", 1000)
    with pytest.raises(InputError, match="the limit for binary FBX"):
        check(WALKER, "big.fbx")


def test_a_job_says_what_it_needs_to_read_an_fbx():
    with pytest.raises(InputError, match="DECODERS"):
        check(WALKER, "walker.fbx")
    with pytest.raises(InputError, match=r"ends in \.fbx"):
        check(WALKER, "walker.glb")


def test_damage_gives_a_model_or_one_message():
    chance, refused = random.Random(1), 0
    for _ in range(40):
        damaged = bytearray(WALKER)
        for _ in range(3):
            damaged[chance.randrange(len(damaged))] = chance.randrange(256)
        try:
            opened(bytes(damaged))
        except InputError:
            refused += 1
    assert 0 < refused < 40

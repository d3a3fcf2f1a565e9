import struct

import pytest

from rigproof.film.sound.recording import read_wav
from rigproof.film.sound.waves import RATE


def chunk(kind, body):
    return kind + struct.pack("<I", len(body)) + body


def test_a_wav_with_a_tag_that_is_not_utf8_is_read():
    layout = chunk(b"fmt ", struct.pack("<HHIIHH", 1, 1, RATE, 2 * RATE, 2, 16))
    tag = chunk(b"LIST", b"INFO" + chunk(b"INAM", "Zoë\0".encode("cp1252")))
    wav = chunk(b"RIFF", b"WAVE" + layout + tag + chunk(b"data", struct.pack("<h", 16384) * 4800))
    assert read_wav(wav, "call.wav").tolist() == pytest.approx([0.5] * 4800)

"""The voices as WebVTT."""

import html

from rigproof.film.sound.track import Track
from rigproof.film.sound.waves import RATE

SHORTEST_S = 1.2  # a caption stays at least long enough to be read


def captions(track: Track, span: range) -> bytes:
    """Of the lines that are heard in these samples, timed from the first of them."""
    blocks = ["WEBVTT"]
    for number, line in enumerate(track.lines):
        spoken = line.start + len(line.source)
        following = track.lines[number + 1].start if number + 1 < len(track.lines) else span.stop
        end = min(max(spoken, min(line.start + round(SHORTEST_S * RATE), following)), span.stop)
        if line.start < span.stop and spoken > span.start:
            voice = line.voice
            words = ("(softly) " if voice.tone == "soft" else "") + _plain(voice.text)
            times = f"{_stamp(max(line.start - span.start, 0))} --> {_stamp(end - span.start)}"
            blocks.append(f"{times}\n<v {_plain(voice.actor)}>{words}" if voice.actor else f"{times}\n{words}")
    return ("\n\n".join(blocks) + "\n").encode(errors="replace")


def _plain(text: str) -> str:
    """One line with no markup: a blank line would end the caption, and an arrow would begin another."""
    return html.escape(" ".join(text.split()), quote=False)


def _stamp(sample: int) -> str:
    seconds, thousandths = divmod(round(sample * 1000 / RATE), 1000)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}.{thousandths:03}"

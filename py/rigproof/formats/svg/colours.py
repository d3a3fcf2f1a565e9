"""CSS colours as numbers, and back."""

import re

Rgba = tuple[float, float, float, float]  # sRGB and alpha, from 0 to 1

CLEAR: Rgba = (0.0, 0.0, 0.0, 0.0)
# The last two are wrong or missing in svgelements.
_NAMED = {"none": "#0000", "transparent": "#0000", "aliceblue": "#f0f8ff", "rebeccapurple": "#663399"}
_HEX = re.compile(r"#([0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})")
_FUNCTION = re.compile(r"(rgb|hsl)a?\((.*)\)|color\(\s*(?:display-p3|srgb)(.*)\)")
_NUMBER = re.compile(r"([+-]?(?:\d+\.?\d*|\.\d+))(%?)")


def parse_colour(text: str) -> Rgba:
    """Raises ValueError for what is not a colour."""
    text = text.strip().lower().partition(" icc-color")[0]
    text = _NAMED.get(text, text)
    if match := _HEX.fullmatch(text):
        digits = match[1] if len(match[1]) > 4 else "".join(2 * digit for digit in match[1])
        red, green, blue, alpha = (byte / 255 for byte in bytes.fromhex(digits.ljust(8, "f")))
        return red, green, blue, alpha
    if match := _FUNCTION.fullmatch(text):
        return _from_function(match[1], _NUMBER.findall(match[2] or match[3] or ""))
    from svgelements import Color

    named = f"#{Color.parse_color_lookup(text) >> 8 & 0xFFFFFF if text.isalpha() else 0:06x}"
    if named == "#000000" and text != "black":  # the library answers black for a name that it does not know
        raise ValueError(f'"{text[:40]}" is not a colour')
    return parse_colour(named)


def _from_function(space: str | None, numbers: list[tuple[str, str]]) -> Rgba:
    import colorsys

    if len(numbers) not in (3, 4):
        raise ValueError("a colour needs three or four numbers")
    full = {"rgb": (255, 255, 255, 1), "hsl": (360, 100, 100, 1), None: (1, 1, 1, 1)}[space]
    first, second, third, alpha = (
        float(number) / (100 if percent else whole)
        for (number, percent), whole in zip([*numbers, ("1", "")], full, strict=False)
    )
    channels = colorsys.hls_to_rgb(first % 1, third, second) if space == "hsl" else (first, second, third)
    red, green, blue, alpha = (min(max(each, 0.0), 1.0) for each in (*channels, alpha))
    return red, green, blue, alpha


def to_hex(colour: Rgba) -> str:
    channels = bytes(round(255 * each) for each in colour)
    return "none" if channels[3] == 0 else "#" + channels[: 3 if channels[3] == 255 else 4].hex()

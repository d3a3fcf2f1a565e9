"""A fill or a stroke as one flat colour."""

import json
import re
from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from rigproof.formats.svg.colours import CLEAR, Rgba, parse_colour, to_hex
from rigproof.formats.svg.outlines import length
from rigproof.formats.svg.styles import INHERITED, Sheet, Style
from rigproof.formats.svg.tree import Element

GREY: Rgba = (0.5, 0.5, 0.5, 1.0)
MAX_LINKS = 16  # from one gradient to the one that holds its stops
_URL = re.compile(r"""url\(\s*["']?([^"')]*)["']?\s*\)(.*)""", re.S)


def share(text: str) -> float:
    return min(max(length(text), 0.0), 1.0)


class Paints:
    def __init__(self, sheet: Sheet, by_id: Mapping[str, Element]) -> None:
        self._sheet, self._by_id = sheet, by_id
        self._served: dict[Element, tuple[Rgba, str]] = {}

    def target(self, reference: str) -> Element | None:
        """What `#id` or `url(#id)` names in this file."""
        address = match[1] if (match := _URL.match(reference)) else reference
        return self._by_id.get(address.strip()[1:]) if address.strip().startswith("#") else None

    def flat(self, style: Style, key: str, opacity: float) -> tuple[str, str]:
        """The colour of "fill" or "stroke", and the kind of thing that was lost to make it flat, if any."""
        text, loss = style[key], ""
        if not (url := _URL.match(text)):
            colour = _colour(text, style)
        elif server := self.target(text):
            if server not in self._served:
                self._served[server] = self._serve(server)
            colour, loss = self._served[server]
        else:
            colour, loss = _colour(url[2].strip() or "none", style), "reference"
        return to_hex((*colour[:3], colour[3] * opacity * share(style[f"{key}-opacity"]))), loss

    def _serve(self, server: Element) -> tuple[Rgba, str]:
        for _ in range(MAX_LINKS):
            if server.children or not (linked := self.target(server.attributes.get("href", ""))):
                break
            server = linked
        if server.tag == "pattern":
            is_bitmap = any(each.tag in ("image", "use") for each in server.children)
            return (CLEAR, "bitmap") if is_bitmap else (GREY, "pattern")
        stops = [self._stop(each) for each in server.children if each.tag == "stop"]
        if not stops:
            return CLEAR, "gradient"
        return _mean(stops), "gradient" if len({colour for _, colour in stops}) > 1 else ""

    def _stop(self, stop: Element) -> tuple[float, Rgba]:
        style = self._sheet.style(stop, INHERITED)
        red, green, blue, alpha = _colour(style.get("stop-color", "black"), style)
        return share(stop.attributes.get("offset", "0")), (
            red,
            green,
            blue,
            alpha * share(style.get("stop-opacity", "1")),
        )


def figma_fill(text: str, opacity: float) -> str:
    """SVG has no angular or diamond gradient. Figma draws one in HTML, and describes it on a shape with no fill."""
    try:
        stops = json.loads(text)["stops"]
        colour = _mean([(share(str(each["position"])), _figma_colour(each["color"])) for each in stops])
    except (ValueError, LookupError, TypeError, RecursionError):
        colour = GREY
    return to_hex((*colour[:3], colour[3] * opacity))


def _figma_colour(channels: Mapping[str, float]) -> Rgba:
    red, green, blue, alpha = (share(str(channels[key])) for key in "rgba")
    return red, green, blue, alpha


def _colour(text: str, style: Style) -> Rgba:
    return parse_colour(style["color"] if text.lower() in ("currentcolor", "context-fill", "context-stroke") else text)


def _mean(stops: list[tuple[float, Rgba]]) -> Rgba:
    """Along the gradient, each colour counting by its opacity."""
    total = np.zeros(4)
    for (start, first), (end, second) in pairwise([(0.0, stops[0][1]), *stops, (1.0, stops[-1][1])]):
        for *channels, alpha in (first, second):
            total += max(end - start, 0.0) / 2 * alpha * np.array([*channels, 1.0])
    if not total[3]:
        return CLEAR
    red, green, blue = (total[:3] / total[3]).tolist()
    return red, green, blue, min(float(total[3]), 1.0)

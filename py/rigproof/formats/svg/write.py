"""SVG markup, made from our own numbers and checked colours. Nothing of a user's markup gets here."""

from html import escape

from rigproof.formats.stk import STYLE_CHOICES, Shape

_STYLE_ATTRIBUTES = {"fill_rule": "fill-rule", "linecap": "stroke-linecap", "linejoin": "stroke-linejoin"}


def element(tag: str, *children: str, **attributes: object) -> str:
    """`children` are markup. An underscore in an attribute's name is a hyphen, and a last one is dropped."""
    pairs = (f' {key.rstrip("_").replace("_", "-")}="{escape(_text(value))}"' for key, value in attributes.items())
    return f"<{tag}{''.join(pairs)}" + (f">{''.join(children)}</{tag}>" if children else "/>")


def picture(box: tuple[float, float, float, float], label: str, *children: str, **attributes: object) -> str:
    return element(
        "svg",
        *children,
        xmlns="http://www.w3.org/2000/svg",
        viewBox=view_box(box),
        role="img",
        aria_label=label,
        stroke_linecap="round",
        stroke_linejoin="round",
        **attributes,
    )


def view_box(box: tuple[float, float, float, float]) -> str:
    return " ".join(map(_text, box))


def path(shape: Shape) -> str:
    data = "".join("M" + " ".join(f"{x:.7g},{y:.7g}" for x, y in ring) + "Z" * shape.closed for ring in shape.rings)
    style: dict[str, object] = _paint("fill", shape.fill)
    if shape.stroke != "none":
        style |= _paint("stroke", shape.stroke) | {"stroke-width": shape.width}
    for key, attribute in _STYLE_ATTRIBUTES.items():
        if getattr(shape, key) != STYLE_CHOICES[key][0] and (key == "fill_rule" or shape.stroke != "none"):
            style[attribute] = getattr(shape, key)
    return element("path", d=data, **style)


def _paint(key: str, colour: str) -> dict[str, object]:
    """Editors do not all read an alpha within a colour."""
    if colour.startswith("#") and len(colour) == 9:
        return {key: colour[:7], f"{key}-opacity": round(int(colour[7:], 16) / 255, 3)}
    return {key: colour}


def _text(value: object) -> str:
    return f"{value + 0.0:.6g}" if isinstance(value, float) else str(value)

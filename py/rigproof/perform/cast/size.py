"""The size of a cast model whose score gives it no height. Asset packs are often modelled at no size in particular."""

from collections.abc import Mapping

from rigproof.findings import Finding, quantity
from rigproof.perform.biped import person
from rigproof.perform.cast.casting import Casting
from rigproof.perform.quadruped import dog
from rigproof.perform.score.fields import Body

# Metres: a biped's whole height, and a quadruped's at the withers.
POSSIBLE = {"person": (0.2, 2.5), "dog": (0.1, 2.0)}  # from a doll to the tallest man, and from a kitten to a shire
USUAL = {"person": (0.5, 2.2), "dog": (0.15, 1.1)}
BUILT_IN = {"person": person.HEIGHT, "dog": dog.HEIGHT}
WHERE = {"person": "tall", "dog": "at the withers"}


def default_height(body: Body, own: float) -> float:
    """Its own, if any such body has it."""
    least, most = POSSIBLE[body]
    return own if least <= own <= most else BUILT_IN[body]


def check_sizes(castings: Mapping[str, Casting]) -> list[Finding]:
    """A warning, if any actor was resized unasked or has kept an unusual size."""
    told = []
    for name, each in castings.items():
        (least, most), own = USUAL[each.body], each.unasked_height
        if own is not None and not least <= own <= most:
            height = default_height(each.body, own)
            then = "and acts at that size" if height == own else f"so it is scaled to {quantity(height, 'm')}"
            told.append(f"{name}'s model is {quantity(own, 'm')} {WHERE[each.body]}, {then}.")
    return [Finding("size", "warn", " ".join(told), cure='Give the actor the "height" that you mean.')] if told else []

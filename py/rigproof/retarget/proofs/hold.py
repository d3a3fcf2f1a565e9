"""A baked hold, with the prop as a game carries it: in the socket of the trigger hand."""

import numpy as np

from rigproof.character.hold.hold import Holder
from rigproof.character.hold.measures import HAND_M, STOCK_M
from rigproof.findings import Finding
from rigproof.maths.arrays import Floats, lengths
from rigproof.maths.transforms import moved, plain
from rigproof.model import Marker
from rigproof.retarget.proofs.pair import Pair, worst_of
from rigproof.retarget.skin import Placed


def check_hold(pair: Pair, holder: Holder) -> Finding:
    """The other hand against the foregrip; and if that holds, the stock against the shoulder."""
    body, prop = holder.body, holder.prop
    (shoulder, _, right), (*_, left) = (arm.nodes for arm in body.arms)
    placed = Placed.of(pair.rig, pair.clip, {shoulder, right, left, holder.chest})

    def carried(node: int, on_stage: Floats) -> Floats:
        return placed.marker(Marker(node, plain(moved(np.linalg.inv(body.rest[node]), on_stage))))

    foregrip, butt = (
        carried(right, moved(holder.sockets[0], at - prop.grip.at)) for at in (prop.foregrip.at, np.zeros(3))
    )
    offset = carried(holder.chest, body.at[holder.chest] + holder.stance.pocket) - placed.origin(holder.chest)
    gaps = {pair.rig.label(left): lengths(carried(left, holder.sockets[1][:3, 3]) - foregrip)}
    stock = {pair.rig.label(shoulder): lengths(placed.origin(shoulder) + offset - butt)}
    name = prop.name.replace("{", "{{").replace("}", "}}")
    passed = f"Both hands are on the {prop.name} in every frame, and its stock is at the shoulder."
    cure = "Lengthen the arms, or describe a prop that suits them as `prop` in the sidecar."
    failed = f"{{node}} is off the {name} in {{frames}}."
    hand = worst_of("hold", gaps, HAND_M * body.true_size, "m", passed, failed, cure)
    failed = f"The stock of the {name} is off the shoulder in {{frames}}."
    at_shoulder = worst_of("hold", stock, STOCK_M * body.true_size, "m", passed, failed, cure)
    return at_shoulder if hand.status == "pass" != at_shoulder.status else hand

"""The proofs of a retargeted clip. They see the written file and the source, and none of the solver's goals."""

from rigproof.findings import Finding
from rigproof.maths.arrays import Floats
from rigproof.model import Clip
from rigproof.retarget.hold import Hold, hands_taken
from rigproof.retarget.proofs.body import check_hands, check_intrusion
from rigproof.retarget.proofs.ground import check_soles, check_supports
from rigproof.retarget.proofs.hold import check_hold
from rigproof.retarget.proofs.likeness import check_facing, check_limbs
from rigproof.retarget.proofs.new_faults import check_knees, check_pops, check_seam
from rigproof.retarget.proofs.pair import Pair
from rigproof.retarget.source import Source
from rigproof.retarget.target import Target

FINDING_IDS = (
    "facing",
    "skate",
    "sole_height",
    "supports",
    "limb_angle",
    "hand_gap",
    "hold",
    "intrusion",
    "pops",
    "knees",
    "seam",
)


def prove(source: Source, target: Target, clip: Clip, belt: Floats, hold: Hold | None = None) -> list[Finding]:
    """One finding for each of `FINDING_IDS`, with `hold` in place of `hand_gap` where there is a hold.

    `target.shape` and `clip` are read back from the written file, and the clip has the source's frames. `belt`,
    (frames, 3) in metres, is how far a game is told to carry a clip that plays in place.
    """
    pair = Pair(hands_taken(source) if hold else source, target, clip, belt, bool(hold))
    found = [
        check_facing(pair),
        *check_soles(pair),
        check_supports(pair),
        check_limbs(pair),
        check_hold(pair, hold.holder) if hold else check_hands(pair),
    ]
    return [*found, check_intrusion(pair), check_pops(pair), check_knees(pair), check_seam(pair)]

"""The motion proofs. Each is measured on performance.glb as it was written and read back."""

from rigproof.findings import Finding
from rigproof.perform.proofs import (
    actions,
    anatomy,
    bodies,
    clearance,
    door,
    errands,
    footing,
    gestures,
    objects,
    pops,
    seats,
    timing,
    touch,
)
from rigproof.perform.proofs.evidence import Evidence, gather

__all__ = ["Evidence", "gather", "prove"]


def prove(evidence: Evidence) -> list[Finding]:
    own = evidence.outside_clips()
    return [
        footing.planted_drift(evidence),
        footing.planted_reach(evidence),
        anatomy.bend_side(own),
        anatomy.joint_limits(own),
        anatomy.bone_lengths(evidence),
        pops.no_pops(evidence),
        clearance.penetration(evidence),
        *bodies.overlap(evidence),
        footing.on_a_floor(evidence),
        footing.swing_clearance(own),
        footing.support(own),
        footing.forced_releases(evidence),
        *_mesh_contacts(evidence),
        *door.door_causes(evidence),
        *objects.objects(evidence),
        *seats.seats(evidence),
        *errands.errands(evidence),
        *clearance.chin_on_paws(evidence),
        *actions.demands_met(evidence, (*touch.CHECKS, *gestures.CHECKS)),
        *timing.timing(evidence.performance),
    ]


def _mesh_contacts(evidence: Evidence) -> list[Finding]:
    if not evidence.skins:
        return []
    from rigproof.perform.proofs.soles import mesh_contacts  # late: a score with no cast is proved sooner

    return mesh_contacts(evidence)

"""The surface of a body, as its capsules have it."""

from collections.abc import Sequence

from rigproof.maths.easing import clamp, mix
from rigproof.maths.vectors import Vec, add, along, distance, dot, lerp, rotate, sub
from rigproof.model import Capsule
from rigproof.perform.actor.body_plan import BodyPlan
from rigproof.perform.actor.state import ActorState
from rigproof.perform.sampling import place_of
from rigproof.perform.scene import Scene

TRUNK = ("hips", "spine", "chest", "neck", "head")
OUTSIDE = 0.4  # metres before `scale`: a point this far from a bone is clear of the body
PASSES = 6  # of closing in on the surface, each by its distance from there

Shape = tuple[Vec, Vec, float, float]  # a capsule in the world: its ends, and its radius at each


def nodes_about(plan: BodyPlan, part: str) -> set[int]:
    """Those whose skin may be what is touched at a part: the whole trunk, or the bones that meet at a joint."""
    trunk, torso = ({plan.roles[role] for role in roles} for roles in (TRUNK, TRUNK[:3]))
    for limb in plan.legs + plan.arms:
        if plan.roles[part] == limb.nodes.end:
            return set(range(limb.nodes.wrist, limb.nodes.end + 1))
    node = plan.roles[part]
    parent = plan.bones.parents[node]
    return trunk if node in trunk else {node} | (torso if parent in torso else {parent})


def shapes_about(scene: Scene, name: str, actor: ActorState, part: str) -> list[Shape]:
    plan, first = scene.plans[name], scene.players[name].nodes[0]
    frames = {node + first: (place_of(plan, actor, node), actor.rotations[node]) for node in nodes_about(plan, part)}
    shapes = []
    for solid in scene.solids:
        if solid.node in frames and isinstance(solid, Capsule):
            place, turn = frames[solid.node]
            start, end = (add(place, rotate(turn, each)) for each in (solid.start, solid.end))
            shapes.append((start, end, solid.start_radius, solid.end_radius))
    return shapes


def on_surface(shapes: Sequence[Shape], inside: Vec, way: Vec, size: float) -> Vec:
    """Where a ray from `inside` leaves the shapes for the last time. `size` is the body's `scale`."""
    out = OUTSIDE * size
    for _ in range(PASSES):
        point = along(inside, way, out)
        out = max(0.0, out - min([_gap(shape, point) for shape in shapes], default=out))
    return along(inside, way, out)


def _gap(shape: Shape, point: Vec) -> float:
    start, end, start_radius, end_radius = shape
    axis = sub(end, start)
    fraction = clamp(dot(sub(point, start), axis) / max(dot(axis, axis), 1e-12), 0.0, 1.0)
    return distance(point, lerp(start, end, fraction)) - mix(start_radius, end_radius, fraction)

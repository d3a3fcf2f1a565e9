"""Everything about a score that stays the same from step to step: terrain, props, bodies and their nodes."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from rigproof.errors import ArgumentError
from rigproof.maths.vectors import ZERO, Vec
from rigproof.model import Solid
from rigproof.perform.actor.body_plan import BodyPlan, LimbNodes
from rigproof.perform.biped.person import person_plan
from rigproof.perform.quadruped.dog import dog_plan
from rigproof.perform.score.actions import PutDown, Walk
from rigproof.perform.score.fields import Body, Spot
from rigproof.perform.score.score import Floor, Score, Stage
from rigproof.perform.stage.door import DoorProp
from rigproof.perform.stage.item import ItemProp, stacked
from rigproof.perform.stage.prop import Prop
from rigproof.perform.stage.seat import SeatProp
from rigproof.perform.stage.solids import stage_solids
from rigproof.perform.stage.terrain import Terrain

if TYPE_CHECKING:
    from rigproof.perform.cast.casting import Casting

BUILT_IN_BODIES = {"dog": dog_plan, "person": person_plan}
PROP_KINDS: dict[str, Callable[..., Prop[Any]]] = {
    "door": DoorProp.of,
    "gate": DoorProp.of,
    "object": ItemProp.of,
    "seat": SeatProp.of,
}
FLOOR_MARGIN = 2.5  # metres of default floor beyond every place that the score names


@dataclass(frozen=True)
class Player:
    """An actor's place in the model."""

    name: str
    body: Body
    scale: float  # against the body plan's own size
    nodes: range  # all of them; the first is the hips, its root
    roles: Mapping[str, int]  # VRM 1.0 names, and "muzzle" (its tip) and "chin"; a dog has "tail0" to "tail6" too
    limbs: Mapping[str, LimbNodes]
    casting: "Casting | None" = None  # of a cast actor, whose `nodes` are its stand-in's and whose solids are not drawn


@dataclass(frozen=True, eq=False)
class Scene:
    """Node 0 is the stage. Each prop's nodes follow, then each actor's."""

    score: Score
    dt: float  # seconds that a step takes
    stage: Stage  # the score's, with a floor and with the openings of the props
    terrain: Terrain
    plans: Mapping[str, BodyPlan]
    players: Mapping[str, Player]
    props: Mapping[str, Prop[Any]]
    names: tuple[str, ...]
    parents: tuple[int, ...]
    offsets: tuple[Vec, ...]  # from each node's parent; an actor's root moves, and has none
    solids: tuple[Solid, ...]

    @property
    def doors(self) -> dict[str, DoorProp]:
        return {name: prop for name, prop in self.props.items() if isinstance(prop, DoorProp)}

    @cached_property
    def items(self) -> tuple[ItemProp, ...]:
        """The objects, widest first: what carries another moves before it."""
        items = (prop for prop in self.props.values() if isinstance(prop, ItemProp))
        return tuple(sorted(items, key=lambda prop: -prop.size[0] * prop.size[2]))


def plan_of(score: Score, name: str) -> BodyPlan:
    actor = score.actors[name]
    if casting := score.files.castings.get(name):
        from rigproof.perform.cast.casting import cast_plan  # late: a scene with no cast starts sooner

        return cast_plan(casting)
    if actor.model is not None or actor.body is None:
        raise ArgumentError(f'the model of "{name}" is not loaded: pass the score through `load_files`')
    return BUILT_IN_BODIES[actor.body](actor)


def build_scene(score: Score) -> Scene:
    """Everything that `start` and `step` need of a score. A step takes one of its frames: `1 / score.fps` seconds."""
    stage = floored_stage(score)
    nodes, floors = [("stage", -1, ZERO)], Terrain(stage)
    props: dict[str, Prop[Any]] = {}
    for name, described in score.props.items():
        prop = props[name] = PROP_KINDS[described.kind](name, described, len(nodes), floors)
        stage = replace(stage, walls=tuple(piece for wall in stage.walls for piece in prop.cut(wall)))
        nodes += prop.nodes()
    props = stacked(props, Terrain(stage))
    nodes[1:] = [node for prop in props.values() for node in prop.nodes()]
    solids = [*stage_solids(stage), *(solid for prop in props.values() for solid in prop.solids())]
    plans, players = {name: plan_of(score, name) for name in score.actors}, {}
    for name, plan in plans.items():
        first, bones = len(nodes), plan.bones
        casting = score.files.castings.get(name)
        players[name] = replace(_player(name, plan, first), casting=casting)
        solids += [replace(solid, node=solid.node + first) for solid in plan.solids(plan, score.actors[name].colour)]
        for bone, parent, offset in zip(bones.names, bones.parents, bones.offsets, strict=True):
            label = casting.anchors[bone].label if casting else bone
            nodes.append((f"{name}_{label}", parent + first if parent >= 0 else -1, offset))
    names, parents, offsets = zip(*nodes, strict=True)
    terrain = Terrain(stage)
    return Scene(score, 1 / score.fps, stage, terrain, plans, players, props, names, parents, offsets, tuple(solids))


def floored_stage(score: Score) -> Stage:
    return score.stage if score.stage.floors else replace(score.stage, floors=(_default_floor(score),))


def _player(name: str, plan: BodyPlan, first: int) -> Player:
    limbs = {}
    for limb in plan.legs + plan.arms:
        own = limb.nodes
        limbs[limb.name] = LimbNodes(
            own.root + first, own.middle + first, own.wrist + first, own.end + first, own.walks
        )
    roles = {role: node + first for role, node in plan.roles.items()}
    return Player(name, plan.body, plan.scale, range(first, first + len(roles)), roles, limbs)


def _default_floor(score: Score) -> Floor:
    takes = (score.files.takes.get((who, play.clip, play.name)) for who, play in score.plays)
    margin = FLOOR_MARGIN + sum(take.travel for take in takes if take)
    xs, zs = zip(*_spots(score), strict=True)
    x, z = ((min(values) - margin, max(values) + margin) for values in (xs, zs))
    return Floor(x=x, z=z, boards=0.3)


def _spots(score: Score) -> Iterator[Spot]:
    yield from (actor.position for actor in score.actors.values())
    yield from (spot for prop in score.props.values() for spot in prop.spots)
    for choice in score.choices:
        if isinstance(choice, Walk | PutDown):
            named = choice.to, *getattr(choice, "via", ())
            places = [score.targets.get(place) if isinstance(place, str) else place for place in named]
            yield from ((place[0], place[-1]) for place in places if place is not None)

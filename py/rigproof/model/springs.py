"""Bones that swing on springs, and the shapes they collide with, as VRM defines them.

Points are in their node's own frame. Radii are metres in the world, whatever the node's scale.
"""

from dataclasses import dataclass

Point = tuple[float, float, float]

OPEN_END_M = 0.07  # VRM 0.x swings a bone with no child towards a point this far beyond it


@dataclass(frozen=True)
class Collider:
    """A sphere; with a `tail`, a capsule; with a `normal`, a plane."""

    node: int
    radius: float
    offset: Point = (0.0, 0.0, 0.0)
    tail: Point | None = None
    normal: Point | None = None
    inside: bool = False  # it keeps joints in, not out


@dataclass(frozen=True)
class ColliderGroup:
    name: str
    colliders: tuple[Collider, ...]


@dataclass(frozen=True)
class SpringJoint:
    """The settings of the bone from `node` to the chain's next joint. The defaults are VRM 1.0's."""

    node: int
    stiffness: float = 1.0  # metres a second, towards the rest direction
    drag: float = 0.5  # the share of its speed that the bone's end loses at each step
    gravity: float = 0.0  # metres a second
    gravity_direction: Point = (0.0, -1.0, 0.0)  # in the world
    hit_radius: float = 0.0


@dataclass(frozen=True)
class SpringChain:
    """Root first, each joint below the one before. The last only marks the end, unless the chain is `open_ended`."""

    name: str
    joints: tuple[SpringJoint, ...]
    groups: tuple[int, ...] = ()  # into `Springs.groups`
    centre: int | None = None  # the node whose own motion does not swing the chain
    open_ended: bool = False  # as every chain of VRM 0.x is

    @property
    def nodes(self) -> tuple[int, ...]:
        return tuple(joint.node for joint in self.joints)


@dataclass(frozen=True)
class Constraint:
    """VRMC_node_constraint: a node that turns with another. Players apply these before the springs."""

    node: int
    source: int
    kind: str  # "rotation", "roll" about `axis`, or "aim" along it
    weight: float = 1.0
    axis: Point = (1.0, 0.0, 0.0)


@dataclass(frozen=True)
class Springs:
    """Groups keep their file's numbering. No node swings in two chains."""

    chains: tuple[SpringChain, ...] = ()
    groups: tuple[ColliderGroup, ...] = ()
    faults: tuple[str, ...] = ()  # what was damaged and left out, each as "place: cause"
    constraints: tuple[Constraint, ...] = ()

    @property
    def driven(self) -> frozenset[int]:
        """The nodes that a player moves by itself, and that a clip should leave unkeyed."""
        return frozenset(
            {node for chain in self.chains for node in chain.nodes} | {each.node for each in self.constraints}
        )

    def colliders_of(self, chain: SpringChain) -> tuple[Collider, ...]:
        return tuple(collider for group in chain.groups for collider in self.groups[group].colliders)

"""Runs a score through the stepper, and keeps what it did as a clip, a list of contacts and tracks of targets."""

from array import array
from collections.abc import Callable, Mapping, Sequence
from itertools import chain

import numpy as np

from rigproof.contacts import Event
from rigproof.maths.arrays import Floats
from rigproof.maths.quaternions import IDENTITY, inverse, multiply
from rigproof.maths.vectors import Vec
from rigproof.model import Clip, Model, Skeleton, mesh_of
from rigproof.perform.actor.goals import FrameGoals, Goals
from rigproof.perform.actor.state import TICK, Contact
from rigproof.perform.direction.director import Director
from rigproof.perform.direction.schedule import Schedule
from rigproof.perform.performance import LimbTrack, Performance
from rigproof.perform.scene import Scene, build_scene
from rigproof.perform.score.score import Score
from rigproof.perform.stepper import State, next_frame, start, tick

Asked = Mapping[str, Goals]  # by actor, for one tick
Watch = Callable[[State, FrameGoals], None]  # is shown each frame


def record(score: Score, watch: Watch | None = None) -> Performance:
    direction = Direction(build_scene(score))
    recorder, asked = Recorder(direction.scene), list[Asked]()

    def direct(now: State) -> Asked:
        asked.append(direction.direct(now))
        return asked[-1]

    state = direction.first_frame(direction.direct)
    asked.append(direction.goals)
    for frame in range(score.frames):
        if frame:
            asked = []
            state = next_frame(state, direct)
        if watch:
            watch(state, FrameGoals(direction.goals, asked))
        recorder.add(state)
    return recorder.finish(direction)


class Direction:
    """All of a score's directors. What they ask depends only on the score and on the states that they are shown."""

    def __init__(self, scene: Scene) -> None:
        self.scene, self.opening = scene, start(scene)
        self.schedule = Schedule(scene.score)
        self.directors = {name: Director(name, self.opening, self.schedule) for name in scene.players}
        for director in self.directors.values():
            director.company = self.directors
        self.pre_roll = round(max(director.prepare() for director in self.directors.values()) / TICK)  # ticks
        self._tick = -self.pre_roll

    @property
    def goals(self) -> Asked:
        return {name: director.goals for name, director in self.directors.items()}

    def direct(self, now: State) -> Asked:
        """Call it once for each tick, in order, from the start of the pre-roll."""
        time, self._tick = self._tick * TICK, self._tick + 1
        return {name: director.goals_at(now, time) for name, director in self.directors.items()}

    def first_frame(self, direct: Callable[[State], Asked]) -> State:
        state = self.opening
        for _ in range(self.pre_roll):
            state = tick(state, direct(state))
        return state


class Recorder:
    """Is shown each frame in turn, and makes the performance of them."""

    def __init__(self, scene: Scene) -> None:
        self.scene, self.frames, self.events = scene, 0, list[Event]()
        self.rotations, self.roots, self.targets, self.planted = (array("d") for _ in range(4))
        self.details = {name: array("d") for name, player in scene.players.items() if player.casting}
        self.played: dict[int, list[int]] = {}

    def add(self, state: State) -> None:
        frame, self.frames = self.frames, self.frames + 1
        self.events += [_event(state, frame, each) for each in (state.events if frame else _standing_contacts(state))]
        self.rotations.extend(chain.from_iterable(state.rotations()))
        for node in _played_nodes(state):
            self.played.setdefault(node, []).append(frame)
        for name, own in self.details.items():
            own.extend([state.actors[name].chin.value, *state.actors[name].curls])
        self.roots.extend(chain.from_iterable(_roots(state)))
        for actor in state.actors.values():
            self.targets.extend(chain.from_iterable([foot.target for foot in actor.feet]))
            self.targets.extend(chain.from_iterable([hand.point for hand in actor.hands]))
            self.planted.extend([foot.planted for foot in actor.feet])
            self.planted.extend([hand.touching and hand.act == "bear_weight" for hand in actor.hands])

    def finish(self, direction: Direction) -> Performance:
        scene, frames = self.scene, self.frames
        clip = _clip(scene, np.reshape(self.rotations, (frames, -1, 4)), np.reshape(self.roots, (frames, -1, 3)))
        limbs = [(name, limb) for name, player in scene.players.items() for limb in player.limbs]
        points, locks = np.reshape(self.targets, (frames, -1, 3)), np.reshape(self.planted, (frames, -1)) > 0
        tracks = {limb: LimbTrack(points[:, index], locks[:, index]) for index, limb in enumerate(limbs)}
        demands = tuple(demand for director in direction.directors.values() for demand in director.demands)
        model, timing = _model(scene, clip), direction.schedule.timing()
        performance = Performance(scene, model, clip, tuple(self.events), tracks, demands, timing, self.played)
        if not (self.details or scene.score.modelled):
            return performance
        from rigproof.perform.cast.dressing import dressed  # late: a score with no cast is performed sooner

        return dressed(performance, {name: np.reshape(own, (frames, -1)) for name, own in self.details.items()})


def model_of(state: State) -> Model:
    """The scene as a model whose rest pose is this moment."""
    return _model(state.scene, _clip(state.scene, np.array([state.rotations()]), np.array([_roots(state)])))


def _roots(state: State) -> list[Vec]:
    """Of the nodes that travel: the actors' and then the objects'."""
    items = (state.props[item.name].position for item in state.scene.items)
    return [*(actor.root for actor in state.actors.values()), *items]


def _played_nodes(state: State) -> set[int]:
    return {
        state.scene.players[name].nodes[node]
        for each in (state, state.latest)
        for name, actor in each.actors.items()
        if (playing := actor.playing)
        for node in (*playing.nodes, *(playing.fade.nodes if playing.fade else ()))
    }


def _standing_contacts(state: State) -> list[Contact]:
    """Those that hold when the film begins. They make no sound."""
    contacts = []
    for name, actor in state.actors.items():
        plan = state.scene.plans[name]
        feet = zip(plan.legs, actor.feet, strict=True)
        contacts += [Contact(name, leg.name, "plant" if foot.planted else "lift", "floor") for leg, foot in feet]
        contacts += [
            Contact(name, part, "bear_weight", actor.seat.prop if actor.seat else "floor") for part in actor.down
        ]
        for arm, hand in zip(plan.arms, actor.hands, strict=True):
            if hand.touching:
                kind = hand.act if hand.act in ("grip", "bear_weight") else "touch"
                contacts.append(Contact(name, arm.name, kind, hand.touches))
        if actor.muzzle.on:
            contacts.append(Contact(name, "head" if actor.muzzle.brow else "muzzle", "touch", actor.muzzle.on))
    for item in state.scene.items:
        contacts += [Contact(grip.actor, grip.limb, "grip", item.name) for grip in state.props[item.name].held]
        contacts += [Contact(item.name, "base", "bear_weight", on) for on in [state.props[item.name].on] if on]
    return contacts


def _event(state: State, frame: int, contact: Contact) -> Event:
    if contact.part == "base":
        return Event(frame, *contact[:3], contact.actor, state.props[contact.actor].position, *contact[3:])
    part = "muzzle" if contact.part == "breath" else contact.part
    player, position = state.scene.players.get(contact.actor), state.locate(contact.actor, part)
    node = state.scene.names[player.roles[part]] if player else f"{contact.actor}_{part}"
    return Event(frame, *contact[:3], node, position, *contact[3:])


def _clip(scene: Scene, rotations: Floats, roots: Floats) -> Clip:
    """`rotations` come in the world's frame, and are made local in place: a long film has no room for copies."""
    for node in reversed(range(1, len(scene.parents))):  # children first; node 0 never turns
        local = multiply(inverse(rotations[:, max(scene.parents[node], 0)]), rotations[:, node])
        local /= np.linalg.norm(local, axis=-1, keepdims=True)
        rotations[:, node] = np.where(np.abs(local[:, 3:]) > 1 - 1e-15, IDENTITY, local)
    translations = np.tile(np.array(scene.offsets), (len(rotations), 1, 1))
    travelling = [*(player.nodes[0] for player in scene.players.values()), *(item.node for item in scene.items)]
    translations[:, travelling] = roots
    return Clip("performance", scene.score.fps, translations, rotations)


def _model(scene: Scene, clip: Clip) -> Model:
    """Its rest pose is the clip's first frame, so a viewer that plays no animation still shows the scene."""
    scales = np.ones((len(scene.names), 3))
    skeleton = Skeleton(scene.names, scene.parents, clip.translations[0], clip.rotations[0], scales)
    owners: dict[str, Sequence[int]] = {"stage": [0]}
    owners |= {name: [prop.node] for name, prop in scene.props.items() if name not in scene.score.modelled}
    owners |= {name: player.nodes for name, player in scene.players.items() if not player.casting}
    meshes = [
        mesh_of(f"{name}_mesh", [solid for solid in scene.solids if solid.node in nodes], skeleton)
        for name, nodes in owners.items()
    ]
    return Model(skeleton, tuple(meshes), scene.solids)

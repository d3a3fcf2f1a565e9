"""The film's dog on boards, with a finger in place of a score. Each drag is a goal for the film's own stepper."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rigproof.errors import ArgumentError, suggest
from rigproof.kinematics import vectors
from rigproof.kinematics.rotations import to_matrix
from rigproof.kinematics.vectors import Vec
from rigproof.model import Mesh, mesh_of
from rigproof.perform import Actor, Floor, Goals, LimbGoal, Score, Stage, build_scene, model_of, start, step
from rigproof.perform.shots import Camera

DOG = "dog"
HALF_FLOOR_M = 6.0
HALF_YARD_M = 4.0  # where the dog may go, so that the floor's edge stays in the haze
HAZE = "#8dab8b"
CAMERA = Camera(position=(1.85, 1.2, 1.75), look_at=(0.24, 0.37, 0.0), fov_deg=33)
SCORE = Score(
    seconds=1,
    fps=60,
    stage=Stage(floors=(Floor(x=(-HALF_FLOOR_M, HALF_FLOOR_M), z=(-HALF_FLOOR_M, HALF_FLOOR_M), boards=0.22),)),
    actors={DOG: Actor(body="dog", position=(0, 0), facing="+x")},
)

PAWS = {
    "right_fore": "Right forepaw",
    "left_fore": "Left forepaw",
    "right_hind": "Right hind paw",
    "left_hind": "Left hind paw",
}
TARGETS = PAWS | {"body": "Body", "gaze": "Gaze"}
STATUSES = ("planted", "stepping", "reached", "short", "on its way")

TAKE_UP_S = 0.08  # for a paw to leave the floor and catch up with the finger
REACHED_M = 0.002
ARRIVED_M = 0.03
GAZE_AHEAD_M = 0.36  # of the skull, where its handle waits
GAZE_WITHIN = 0.15  # of the distance to the target: about 9°
MAX_STEPS_A_TICK = 15  # a slow device runs slowly; it does not fall ever further behind
REST_AFTER_S = 1.0  # of stillness. The dog would breathe for ever, and a page at rest should cost nothing.


class DogScene:
    def __init__(self) -> None:
        self._first = start(build_scene(SCORE))
        self._skeleton = model_of(self._first).skeleton
        self._nodes = sorted({solid.node for solid in self._first.scene.solids})  # the stage, then the dog's parts
        self._from_rest = np.linalg.inv(self._skeleton.world()[self._nodes[1:]])
        self._back_m = self._first.locate(DOG, "spine")[1]
        self.reset()

    def set_up(self) -> dict[str, Any]:
        return {
            "haze": HAZE,
            "camera": CAMERA.position,
            "look_at": CAMERA.look_at,
            "fov_deg": CAMERA.fov_deg,
            "statuses": STATUSES,
            "targets": [
                {"name": name, "label": label, "level": name == "body", "named": name not in PAWS}
                for name, label in TARGETS.items()
            ],
        }

    def surfaces(self) -> list[dict[str, NDArray[Any]]]:
        """The floor, then each rigid part of the dog, at rest."""
        parts = ([solid for solid in self._first.scene.solids if solid.node == node] for node in self._nodes)
        floor, *dog = (mesh_of("", solids, self._skeleton) for solids in parts)
        on_top = (floor.positions[floor.triangles, 1] > -1e-6).all(axis=1)  # the boards' sides are never seen
        return [_surface(mesh) for mesh in (replace(floor, triangles=floor.triangles[on_top]), *dog)]

    def reset(self) -> None:
        self.state, self._goals = self._first, Goals()
        self._owed_s, self._still_s = 0.0, REST_AFTER_S

    def drag(self, name: str, point: Vec) -> None:
        """A target stays where it was left. Moving the body lets the others go, or the dog could not walk."""
        x, y, z = point[0], max(point[1], 0.0), point[2]
        if name == "body":
            self._goals = Goals(to=(min(max(x, -HALF_YARD_M), HALF_YARD_M), min(max(z, -HALF_YARD_M), HALF_YARD_M)))
        elif name == "gaze":
            self._goals = replace(self._goals, gaze=(x, y, z), gaze_over=0.2)
        elif name in PAWS:
            self._goals = replace(self._goals, limbs={**self._goals.limbs, name: LimbGoal((x, y, z), over=TAKE_UP_S)})
        else:
            raise ArgumentError(f'name "{name}" is not a target. {suggest(name, TARGETS)}')
        self._still_s = 0.0

    def advance(self, seconds: float) -> bool:
        """Take the steps that fit in this time. Returns whether there is more to show."""
        dt = self.state.scene.dt
        self._owed_s = min(self._owed_s + seconds, MAX_STEPS_A_TICK * dt)
        while self._owed_s >= dt / 2 and self._still_s < REST_AFTER_S:
            self.state = step(self.state, {DOG: self._goals})
            self._owed_s -= dt
            self._still_s = 0.0 if self._moving() else self._still_s + dt
        return self._still_s < REST_AFTER_S

    def frame(self) -> NDArray[np.float32]:
        """Each part's matrix by columns, then for each target: its point, the end, residual and status."""
        transforms = self.state.transforms()
        poses = np.array([transforms[node][0] + transforms[node][1] for node in self._nodes[1:]])
        world = np.zeros((len(poses), 4, 4))
        world[:, :3, :3], world[:, :3, 3], world[:, 3, 3] = to_matrix(poses[:, 3:]), poses[:, :3], 1.0
        matrices = (world @ self._from_rest).transpose(0, 2, 1)
        rows = [
            (*at, *end, vectors.distance(at, end), STATUSES.index(word)) for at, end, word in self._targets(transforms)
        ]
        return np.concatenate([matrices.ravel(), np.ravel(rows)], dtype=np.float32)

    def _moving(self) -> bool:
        dog = self.state.actors[DOG]
        return any(dog.velocity) or abs(dog.turn_rate) > 1e-3 or not all(foot.planted or foot.held for foot in dog.feet)

    def _targets(self, transforms: list[tuple[Vec, vectors.Quat]]) -> list[tuple[Vec, Vec, str]]:
        """Where each should be, and where forward kinematics of the pose on screen puts it."""
        player, limbs, rows = self.state.scene.players[DOG], self.state.limbs(DOG), []
        for name in PAWS:
            end, held = transforms[player.limbs[name].end][0], self._goals.limbs.get(name)
            if held and held.point:
                behind = vectors.distance(end, held.point) > REACHED_M
                rows.append((held.point, end, "short" if behind else "reached"))
            else:
                rows.append((limbs[name].target, end, "planted" if limbs[name].planted else "stepping"))

        dog = self.state.actors[DOG]
        x, z = self._goals.to or (dog.x, dog.z)
        wanted, body = (x, self._back_m, z), (dog.x, self._back_m, dog.z)
        rows.append((wanted, body, "on its way" if vectors.distance(wanted, body) > ARRIVED_M else "reached"))

        skull, turn = transforms[player.roles["head"]]
        reach = vectors.distance(skull, self._goals.gaze) if self._goals.gaze else GAZE_AHEAD_M
        seen = vectors.along(skull, vectors.rotate(turn, vectors.FORWARD), reach)
        gaze = self._goals.gaze or seen
        return [*rows, (gaze, seen, "short" if vectors.distance(gaze, seen) > GAZE_WITHIN * reach else "reached")]


def _surface(mesh: Mesh) -> dict[str, NDArray[Any]]:
    vertices = {"positions": mesh.positions, "normals": mesh.normals, "colours": mesh.colours}
    floats = {name: np.asarray(values, dtype=np.float32) for name, values in vertices.items()}
    return {**floats, "triangles": mesh.triangles.astype(np.uint32)}

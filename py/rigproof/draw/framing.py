"""The film's shots: a score's cameras, with whatever they leave out chosen to hold the action."""

import math
from dataclasses import dataclass, replace

import numpy as np

from rigproof.draw.camera import Lens
from rigproof.draw.lighting import Lamp
from rigproof.draw.toon.box_shadows import SHARPEST_M, BoxShadows
from rigproof.draw.toon.boxes import Boxes
from rigproof.maths.arrays import Floats
from rigproof.model import Box, Capsule, Mesh
from rigproof.model.mesh import join
from rigproof.model.solids import Point
from rigproof.perform.performance import Performance
from rigproof.perform.score.presentation import Camera

FILL = 0.84  # of the frame's width and height that the action may take
ELEVATION = math.radians(8)
USUAL_AZIMUTH = math.radians(15)  # from +Z towards +X
POSES = 48  # of a shot are looked at to frame it


@dataclass(frozen=True)
class Shot:
    name: str
    frames: range
    lens: Lens
    cutaway_m: float = 0.0


def shots_of(performance: Performance) -> list[Shot]:
    """In order, and covering every frame: the first camera runs from the start, whatever its `at`."""
    score, count = performance.score, performance.clip.frames
    cameras = sorted(score.cameras or (Camera(),), key=lambda camera: camera.at)
    cuts = [0, *(min(round(camera.at * score.fps), count) for camera in cameras[1:]), count]
    spans = [range(cuts[number], cuts[number + 1]) for number in range(len(cameras))]
    return [
        Shot(camera.name or str(number), frames, lens_for(camera, performance, frames), camera.cutaway)
        for number, (camera, frames) in enumerate(zip(cameras, spans, strict=True), start=1)
        if frames
    ]


def resized(shot: Shot, width: int) -> Shot:
    """The same shot in a smaller or larger picture."""
    height = max(2, 2 * round(shot.lens.height * width / shot.lens.width / 2))
    return replace(shot, lens=replace(shot.lens, width=width, height=height))


def lens_for(camera: Camera, performance: Performance, frames: range) -> Lens:
    picture = performance.score.picture

    def lens(eye: Point | Floats, target: Point | Floats) -> Lens:
        return Lens(_point(eye), _point(target), camera.fov_deg, picture.width, picture.height)

    if camera.position is not None and camera.look_at is not None:
        return lens(camera.position, camera.look_at)
    chosen = np.unique(np.linspace(frames[0], frames[-1], POSES).round().astype(int))
    worlds = np.array([performance.clip.world(performance.model.skeleton, int(frame)) for frame in chosen])
    points, radii = _action(performance, worlds)
    if camera.position is not None:
        middle = (points.min(axis=0) + points.max(axis=0)) / 2
        return lens(camera.position, middle if math.dist(middle, camera.position) > 1e-3 else middle - (0, 0, 1))
    candidates = []
    for azimuth in USUAL_AZIMUTH + np.radians(np.arange(0, 360, 15)):
        way = np.array([math.sin(azimuth), math.tan(ELEVATION), math.cos(azimuth)])
        candidates.append(_fitted(lens(way, (0, 0, 0)), points, radii, camera.look_at))
    return max(candidates, key=lambda candidate: _merit(candidate, performance, worlds))


def _point(values: Point | Floats) -> Point:
    x, y, z = (round(float(value), 6) for value in values)
    return x, y, z


def _action(performance: Performance, worlds: Floats) -> tuple[Floats, Floats]:
    """Spheres that hold the actors in these poses, and the doorways."""
    nodes = {node for player in performance.scene.players.values() for node in player.nodes}
    capsules = [solid for solid in performance.model.solids if isinstance(solid, Capsule) and solid.node in nodes]
    local = np.array([[(*capsule.start, 1.0), (*capsule.end, 1.0)] for capsule in capsules])
    points = np.einsum("fcij,cej->fcei", worlds[:, [capsule.node for capsule in capsules], :3], local).reshape(-1, 3)
    radii = np.tile([(capsule.start_radius, capsule.end_radius) for capsule in capsules], (len(worlds), 1)).ravel()
    corners = np.array([point for prop in performance.scene.props.values() for point in prop.outline]).reshape(-1, 3)
    cast = (each for each in performance.placed if each.name in performance.scene.players)
    for mesh in (_extremes(join([part.mesh for part in each.graft.parts])) for each in cast):
        corners = np.vstack([corners, *(mesh.skinned(world) for world in worlds)])
    return np.vstack([points, corners]), np.pad(radii, (0, len(corners)))


def _extremes(mesh: Mesh) -> Mesh:
    """Only the outermost vertices of each joint: enough to keep a hat or a tail in the frame."""
    kept = np.unique(mesh.triangles)
    owners, chosen = mesh.joints[kept, mesh.weights[kept].argmax(axis=1)], []
    for own in (kept[owners == joint] for joint in np.unique(owners)):
        chosen += [*own[mesh.positions[own].argmin(axis=0)], *own[mesh.positions[own].argmax(axis=0)]]
    return replace(mesh, positions=mesh.positions[chosen], joints=mesh.joints[chosen], weights=mesh.weights[chosen])


def _fitted(lens: Lens, points: Floats, radii: Floats, look_at: Point | None) -> Lens:
    """Move a lens, without turning it, as near as it can go with every sphere in its frame."""
    seen = points @ lens.axes.T
    slopes = FILL * np.array([lens.width, lens.height]) / 2 / lens.focal_px
    reach = radii[:, None] - slopes * seen[:, 2:]
    high, low = (seen[:, :2] + reach).max(axis=0), (seen[:, :2] - reach).min(axis=0)
    target = np.append((high + low) / 2, seen[:, 2].mean()) if look_at is None else lens.axes @ look_at
    back = min((-np.maximum(high - target[:2], target[:2] - low) / slopes).min(), target[2] - 0.5)
    return replace(lens, eye=_point(np.append(target[:2], back) @ lens.axes), target=_point(target @ lens.axes))


def _merit(lens: Lens, performance: Performance, worlds: Floats) -> float:
    """Above all, nothing hides the actors. Then they are seen from the side, and then from the usual place."""
    boxes = Boxes.posed([solid for solid in performance.model.solids if isinstance(solid, Box)], worlds[0])
    players = performance.scene.players.values()
    joints = worlds[:, [node for player in players for node in player.nodes], :3, 3] + (0, 0.02, 0)  # paws too
    hiding = BoxShadows.of(boxes, Lamp(lens.eye, (1, 1, 1), 1, spread=0))
    clear = hiding.light_at(joints.astype(np.float32), np.full(len(joints), SHARPEST_M, dtype=np.float32))
    sideways = np.abs(worlds[:, [player.nodes[0] for player in players], :3, 2] @ lens.axes[0])
    usual = -(lens.axes[2] @ (math.sin(USUAL_AZIMUTH), 0, math.cos(USUAL_AZIMUTH)))
    return round(float(4 * clear.mean() + sideways.mean() + 0.3 * usual), 4)

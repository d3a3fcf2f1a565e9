"""The film's shots: a score's cameras, with whatever they leave out chosen to hold the action."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rigproof.draw.camera import Lens, rounded_point
from rigproof.draw.camera_moves import between, following, path_of
from rigproof.draw.lighting import Lamp
from rigproof.draw.toon.box_shadows import SHARPEST_M, BoxShadows
from rigproof.draw.toon.boxes import Boxes
from rigproof.maths.arrays import Floats
from rigproof.model import Box, Capsule, Mesh
from rigproof.model.mesh import join
from rigproof.model.solids import Point
from rigproof.perform.performance import Performance
from rigproof.perform.scene import Player
from rigproof.perform.score.presentation import Camera

FILL = 0.84  # of the frame's width and height that the action may take
ELEVATION = math.radians(8)
USUAL_AZIMUTH = math.radians(15)  # from +Z towards +X
POSES = 48  # of a shot are looked at to frame it
FOLLOWED_POSES = 6  # of those, to choose the side from which to follow an actor
FOLLOW_ROOM = 0.25  # of its size, that is left round an actor who is followed


@dataclass(frozen=True)
class Shot:
    name: str
    frames: range
    lens: Lens  # its set-up: where a move ends, or where a camera that follows begins
    cutaway_m: float = 0.0
    lenses: tuple[Lens, ...] = ()  # of its first frames, for as long as it moves
    is_cut: bool = True  # False where the camera moves here from the shot before

    def lens_at(self, frame: int) -> Lens:
        count = frame - self.frames.start
        return self.lenses[count] if 0 <= count < len(self.lenses) else self.lens


def shots_of(performance: Performance) -> list[Shot]:
    """In order, and covering every frame: the first camera runs from the start, whatever its `at`."""
    score, count = performance.score, performance.clip.frames
    cameras = sorted(score.cameras or (Camera(),), key=lambda camera: camera.at)
    cuts = [0, *(min(round(camera.at * score.fps), count) for camera in cameras[1:]), count]
    spans = [range(cuts[number], cuts[number + 1]) for number in range(len(cameras))]
    shots: list[Shot] = []
    for number, (camera, frames) in enumerate(zip(cameras, spans, strict=True), start=1):
        if frames:
            shot = shot_of(camera, performance, frames, camera.name or str(number))
            shots.append(_moved_to(shots[-1], shot, camera.move * score.fps) if shots and camera.move else shot)
    return shots


def shot_of(camera: Camera, performance: Performance, frames: range, name: str) -> Shot:
    if not camera.follow:
        return Shot(name, frames, lens_for(camera, performance, frames), camera.cutaway)
    path = path_of(performance, camera.follow, frames)
    shifts = path - path[0]
    lenses = following(lens_for(camera, performance, frames, shifts), shifts, pans=camera.position is not None)
    return Shot(name, frames, lenses[0], camera.cutaway, tuple(lenses))


def _moved_to(before: Shot, shot: Shot, length: float) -> Shot:
    """The shot, reached in `length` frames from where the one before it ended. A camera on the move coasts to rest."""
    start, earlier = (before.lens_at(max(before.frames.start, shot.frames.start - back)) for back in (1, 2))
    lenses = []
    for count, frame in enumerate(shot.frames if shot.lenses else shot.frames[: math.ceil(length)], start=1):
        coast = count * (1 - min(count / length, 1) / 2)
        eye, target = (
            rounded_point(np.add(now, coast * np.subtract(now, then)))
            for now, then in ((start.eye, earlier.eye), (start.target, earlier.target))
        )
        lenses.append(between(replace(start, eye=eye, target=target), shot.lens_at(frame), count / length))
    return replace(shot, lenses=tuple(lenses), is_cut=False)


def lenses_of(shots: Sequence[Shot], frames: range) -> Iterator[tuple[Lens, range]]:
    """Each lens, with the run of these frames that is seen through it."""
    for shot in shots:
        own = range(max(shot.frames.start, frames.start), min(shot.frames.stop, frames.stop))
        moving = own[: max(0, shot.frames.start + len(shot.lenses) - own.start)]
        yield from ((shot.lens_at(frame), range(frame, frame + 1)) for frame in moving)
        if still := own[len(moving) :]:
            yield shot.lens, still


def lens_at(shots: Sequence[Shot], frame: int) -> Lens:
    return next((shot for shot in shots if frame in shot.frames), shots[-1]).lens_at(frame)


def resized(shot: Shot, width: int) -> Shot:
    """The same shot in a smaller or larger picture."""
    height = max(2, 2 * round(shot.lens.height * width / shot.lens.width / 2))
    lens, *lenses = (replace(each, width=width, height=height) for each in (shot.lens, *shot.lenses))
    return replace(shot, lens=lens, lenses=tuple(lenses))


def lens_for(camera: Camera, performance: Performance, frames: range, shifts: Floats | None = None) -> Lens:
    """A camera that follows is moved by `shifts`, one for each frame. It is framed as if its actor stayed put."""
    picture = performance.score.picture

    def lens(eye: Point | Floats, target: Point | Floats) -> Lens:
        return Lens(rounded_point(eye), rounded_point(target), camera.fov_deg, picture.width, picture.height)

    if camera.position is not None and camera.look_at is not None:
        return lens(camera.position, camera.look_at)
    chosen = np.unique(np.linspace(frames[0], frames[-1], POSES).round().astype(int))
    worlds = np.array([performance.clip.world(performance.model.skeleton, int(frame)) for frame in chosen])
    moved = np.zeros((1, 3)) if shifts is None else shifts[chosen - frames[0]]
    in_place = worlds.copy()
    in_place[..., :3, 3] -= moved[:, None]
    points, radii = _action(performance, in_place, camera.follow)
    if camera.follow:
        radii = radii + FOLLOW_ROOM * np.ptp(points, axis=0).max()
    if camera.position is not None:
        middle = (points.min(axis=0) + points.max(axis=0)) / 2
        return lens(camera.position, middle if math.dist(middle, camera.position) > 1e-3 else middle - (0, 0, 1))
    candidates = []
    for azimuth in USUAL_AZIMUTH + np.radians(np.arange(0, 360, 15)):
        way = np.array([math.sin(azimuth), math.tan(ELEVATION), math.cos(azimuth)])
        candidates.append(_fitted(lens(way, (0, 0, 0)), points, radii, camera.look_at))
    if shifts is None:
        return max(candidates, key=lambda candidate: _merit(candidate, performance, worlds))
    some = slice(None, None, math.ceil(len(chosen) / FOLLOWED_POSES))

    def merit(candidate: Lens) -> float:
        views = zip(following(candidate, moved[some], pans=False), worlds[some], strict=True)
        return sum(_merit(view, performance, world[None], camera.follow) for view, world in views)

    return max(candidates, key=merit)


def _action(performance: Performance, worlds: Floats, only: str = "") -> tuple[Floats, Floats]:
    """Spheres that hold the actors in these poses, and the doorways; or `only` one actor."""
    players = _players(performance, only)
    nodes = {node for player in players.values() for node in player.nodes}
    capsules = [solid for solid in performance.model.solids if isinstance(solid, Capsule) and solid.node in nodes]
    local = np.array([[(*capsule.start, 1.0), (*capsule.end, 1.0)] for capsule in capsules])
    points = np.einsum("fcij,cej->fcei", worlds[:, [capsule.node for capsule in capsules], :3], local).reshape(-1, 3)
    radii = np.tile([(capsule.start_radius, capsule.end_radius) for capsule in capsules], (len(worlds), 1)).ravel()
    corners = np.array([point for prop in performance.scene.props.values() for point in prop.outline]).reshape(-1, 3)
    corners = corners[:0] if only else corners
    cast = (each for each in performance.placed if each.name in players)
    for mesh in (_extremes(join([part.mesh for part in each.graft.parts])) for each in cast):
        corners = np.vstack([corners, *(mesh.skinned(world) for world in worlds)])
    return np.vstack([points, corners]), np.pad(radii, (0, len(corners)))


def _players(performance: Performance, only: str) -> dict[str, Player]:
    return {name: player for name, player in performance.scene.players.items() if only in ("", name)}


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
    across, reach = np.ascontiguousarray(seen.T[:2]), radii - slopes[:, None] * seen[:, 2]
    high, low = (across + reach).max(axis=1), (across - reach).min(axis=1)
    target = np.append((high + low) / 2, seen[:, 2].mean()) if look_at is None else lens.axes @ look_at
    back = min((-np.maximum(high - target[:2], target[:2] - low) / slopes).min(), target[2] - 0.5)
    return replace(
        lens, eye=rounded_point(np.append(target[:2], back) @ lens.axes), target=rounded_point(target @ lens.axes)
    )


def _merit(lens: Lens, performance: Performance, worlds: Floats, only: str = "") -> float:
    """Above all, nothing hides the actors. Then they are seen from the side, and then from the usual place."""
    boxes = Boxes.posed([solid for solid in performance.model.solids if isinstance(solid, Box)], worlds[0])
    players = _players(performance, only).values()
    joints = worlds[:, [node for player in players for node in player.nodes], :3, 3] + (0, 0.02, 0)  # paws too
    hiding = BoxShadows.of(boxes, Lamp(lens.eye, (1, 1, 1), 1, spread=0))
    clear = hiding.light_at(joints.astype(np.float32), np.full(len(joints), SHARPEST_M, dtype=np.float32))
    sideways = np.abs(worlds[:, [player.nodes[0] for player in players], :3, 2] @ lens.axes[0])
    usual = -(lens.axes[2] @ (math.sin(USUAL_AZIMUTH), 0, math.cos(USUAL_AZIMUTH)))
    return round(float(4 * clear.mean() + sideways.mean() + 0.3 * usual), 4)

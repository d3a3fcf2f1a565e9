"""`live/`: what the live scene needs to resume a film at any frame, and to draw it as the film does."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from rigproof.browser.performance.costume import costume_glb, costume_json, stand_in_json
from rigproof.draw.framing import Shot, shots_of
from rigproof.draw.lighting import Lamp, Lighting, Source
from rigproof.draw.render_setup import STAGE_NODE, lighting_of, subject_of
from rigproof.draw.toon.boxes import Boxes
from rigproof.draw.toon.subject import ActorCapsules, Subject
from rigproof.formats.text import write_json
from rigproof.model import Box, Capsule
from rigproof.model.solids import srgb
from rigproof.perform import Scene
from rigproof.perform.cast.model_file import PlacedModel
from rigproof.perform.performance import Performance
from rigproof.perform.score.score import Block
from rigproof.perform.snapshots import SNAPSHOT_EVERY, Snapshots, bare_score

VERSION = 1
SET = "live/set.json"
MAX_SOURCES = 4  # of light: each costs two shadow maps
SCREEN_M = 0.5  # a block that is this large two ways can hide an actor who sits


def live_files(
    performance: Performance, snapshots: Snapshots, withheld: Mapping[str, str] | None = None
) -> dict[str, bytes]:
    """By path from the film's folder. `snapshots` were taken while `performance` was recorded.

    `withheld` says why, for the path of each model that may not be published. Its actors are shown as capsules.
    """
    scene, score, shots = performance.scene, performance.score, shots_of(performance)
    subject = subject_of(performance, shots[0])
    cast, models = _cast(performance, withheld or {})
    furniture = {name: prop for name, prop in scene.props.items() if name not in scene.doors}
    plain = (prop for name, prop in furniture.items() if name in score.modelled and name not in cast)
    subject = replace(subject, solids=(*subject.solids, *(solid for prop in plain for solid in prop.solids())))
    described = {
        "version": VERSION,
        "apart": SNAPSHOT_EVERY,
        "score": bare_score(scene.score),
        "shots": [shot_json(shot) for shot in shots],
        "light": _light(lighting_of(score, shots[0].lens)),
        "boxes": [_box(solid) for solid in subject.solids if isinstance(solid, Box)],
        "casters": _casters(scene),
        "screens": _screens([*scene.stage.walls, *scene.stage.scenery]),
        "capsules": _capsules(subject),
        "actors": [
            {"name": name, "body": player.body, "nodes": (player.nodes.start, player.nodes.stop)}
            for name, player in scene.players.items()
        ],
        "cast": cast,
        "furniture": [prop.node for prop in furniture.values()],
    }
    by_path = {f"live/{frame}.json": write_json(snapshot) for frame, snapshot in snapshots.by_frame.items()}
    return {SET: write_json(described), **by_path, **models}


def _cast(performance: Performance, withheld: Mapping[str, str]) -> tuple[dict[str, Any], dict[str, bytes]]:
    """Each model's description, and their files. These are numbered, since a name is any text."""
    cast, names, models = dict[str, Any](), dict[str, str](), {}
    for placed in performance.placed:
        player, file = performance.scene.players.get(placed.name), placed.file
        own = stand_in_json(player.casting) if player and player.casting else _piece(performance, placed)
        if file.path in withheld:
            cast |= {placed.name: own | {"model": None, "why": withheld[file.path]}} if player else {}
            continue
        if file.path not in names:
            names[file.path] = f"model{len(names) + 1}.glb"
            models[f"live/{names[file.path]}"] = costume_glb(file)
        cast[placed.name] = own | costume_json(file) | {"model": names[file.path]}
    return cast, models


def _piece(performance: Performance, placed: PlacedModel) -> dict[str, Any]:
    """Of a model that is a prop or scenery: the node that carries it, and its place there."""
    skeleton, top = performance.model.skeleton, placed.nodes[0]
    placement = skeleton.translations[top].tolist(), skeleton.rotations[top].tolist(), float(skeleton.scales[top, 0])
    return {"node": max(int(skeleton.parents[top]), STAGE_NODE), "casting": {"placement": placement}}


def shot_json(shot: Shot) -> dict[str, Any]:
    """`moving` has the view in each of its first frames, for as long as the camera moves."""
    views = [{"eye": lens.eye, "target": lens.target, "fov_deg": lens.fov_deg} for lens in (shot.lens, *shot.lenses)]
    return {"first": shot.frames.start, **views[0], "moving": views[1:]}


def _light(lighting: Lighting) -> dict[str, Any]:
    brightest = sorted(lighting.sources, key=lambda source: -sum(source.colour))[:MAX_SOURCES]
    return asdict(lighting) | {"sources": [_source(source) for source in brightest]}


def _source(source: Source) -> dict[str, Any]:
    if isinstance(source, Lamp):
        return {"lamp": True, "place": source.position, "colour": source.colour, "reach": source.reach}
    return {"lamp": False, "place": source.towards, "colour": source.colour, "reach": 0}


def _box(box: Box) -> dict[str, Any]:
    stays = box.node != STAGE_NODE or box.group in ("floor", "")
    shape = {"centre": _rounded(box.centre), "size": _rounded(box.size), "colour": _rounded(srgb(box.colour))}
    return {"node": box.node, **shape, "cuts": not stays}


def _casters(scene: Scene) -> list[dict[str, Any]]:
    """Shadow casters, with adjacent boxes merged, since a swinging door's shadows are redrawn in every frame."""
    boxes = [solid for solid in scene.solids if isinstance(solid, Box)]
    unmoved, casters = np.tile(np.eye(4), (len(scene.names), 1, 1)), []
    for node in sorted({box.node for box in boxes}):
        fused = Boxes.posed([box for box in boxes if box.node == node], unmoved).fused()
        shapes = zip(_rounded(fused.centres), _rounded(2 * fused.halves), strict=True)
        casters += [{"node": node, "centre": centre, "size": size} for centre, size in shapes]
    return casters


def _screens(blocks: Sequence[Block]) -> list[list[float]]:
    """The bounds of what can hide an actor: broad blocks, and the upright trim on them, such as a door's jambs."""
    solid = np.reshape([_bounds(block) for block in blocks if not block.slats], (-1, 2, 3))
    sizes = solid[:, 1] - solid[:, 0]
    broad = np.median(sizes, axis=1) >= SCREEN_M
    touching: Any = (solid[:, None, 0] <= solid[broad, 1]) & (solid[:, None, 1] >= solid[broad, 0])
    trim = touching.all(axis=2).any(axis=1) & (sizes[:, 1] >= SCREEN_M)
    return list(solid[broad | trim].reshape(-1, 6).tolist())


def _bounds(block: Block) -> list[float]:
    return [span[end] for end in (0, 1) for span in (block.x, block.y, block.z)]


def _capsules(subject: Subject) -> list[dict[str, Any]]:
    figures = ActorCapsules([solid for solid in subject.solids if isinstance(solid, Capsule)], subject.limbs)
    return [
        {
            "node": int(node),
            "ends": _rounded(np.column_stack([figures.local[:, index], figures.radii[:, index]]).ravel()),
            "colour": _rounded(figures.paints[index]),
            "lift": _rounded(figures.lifts[index]),
            "side": int(figures.sides[index]),
            "body": int(figures.bodies[index]),
            "casts": index in figures.casters,
        }
        for index, node in enumerate(figures.nodes)
    ]


def _rounded(values: Any) -> Any:
    return np.round(values, 4).tolist()

"""A scene and a proof, as the editor's page takes them."""

import json
from dataclasses import replace
from typing import Any, get_args, get_type_hints

from rigproof.browser.performance.live_files import SET, live_files, shot_json
from rigproof.browser.performance.scene import PerformanceScene
from rigproof.draw.framing import shots_of
from rigproof.findings import WORST_FIRST, in_words, overall
from rigproof.jobs.contact_lanes import body_lanes, by_owner, prop_lane
from rigproof.jobs.perform import Performed
from rigproof.jobs.timeline import Timeline, findings_lane
from rigproof.perform.carry.grips import limbs_for
from rigproof.perform.recording import record
from rigproof.perform.scene import Scene
from rigproof.perform.score.actions import HEAD_LIMBS, Choice
from rigproof.perform.score.score import Score
from rigproof.perform.snapshots import Snapshots


def scene_key(scene: Scene) -> object:
    """Changes when `described_scene` would."""
    score = scene.score
    loaded = score.files if score.named_files else None
    return scene.stage, [*score.props.items()], [*score.actors.items()], loaded, score.picture.sky, score.lights


def described_scene(score: Score, live: PerformanceScene) -> dict[str, Any]:
    """All that draws the stage before any frame is performed. The models are bytes, under their paths in `live/`."""
    scene = live.state.scene
    still = replace(score, seconds=0.1, choices=(), cameras=(), voices=(), cues=())
    if not score.stage.floors:
        still = replace(still, stage=replace(score.stage, floors=scene.stage.floors))
    files = live_files(record(still), Snapshots())
    described = {
        "set": json.loads(files.pop(SET)),
        "setUp": live.set_up(),
        "length": len(live.frame()),
        "actors": [_actor(scene, name) for name in scene.plans],
        "props": [{"name": name, "node": prop.node, "bounds": prop.bounds} for name, prop in scene.props.items()],
    }
    return {"scene": described, **files}


def _actor(scene: Scene, name: str) -> dict[str, Any]:
    """What the schema cannot say: which actions and limbs this body has."""
    plan = scene.plans[name]
    actions = [
        action
        for kind in get_args(Choice)
        for action in get_args(get_type_hints(kind)["do"])
        if kind.only_for.get(action, plan.body) == plan.body
    ]
    limbs = [*(limb.name for limb in plan.reaching_limbs), *HEAD_LIMBS]
    light = [item.name for item in scene.items if limbs_for(plan, item, "left_hand") == ("left_hand",)]
    return {"name": name, "actions": actions, "limbs": limbs, "inOneHand": light}


def described_proof(performed: Performed) -> dict[str, Any]:
    performance, findings = performed.performance, performed.findings
    score, frames = performance.score, performance.clip.frames
    parts = by_owner(json.loads(performed.files["data/contacts.json"])["events"])
    lanes = [findings_lane(each for each in findings if each.status != "pass")]
    for name, player in performance.scene.players.items():
        lanes += body_lanes(name, list(player.limbs), parts.get(name, {}), frames)
    lanes += [prop_lane(name, parts.get(name, {}), frames) for name in score.props]
    spans = {id(each.choice): (each.first, each.last) for each in performance.choice_frames()}
    return {
        "status": overall(findings),
        "findings": [
            each.to_json() | {"title": in_words(each.id).capitalize(), "shown": each.shown}
            for each in sorted(findings, key=lambda each: WORST_FIRST.index(each.status))
        ],
        "lanes": Timeline(score.fps, frames, 0, frames, lanes).to_json()["lanes"],
        "spans": [spans.get(id(choice)) for choice in performance.scene.score.choices],
        "shots": [shot_json(shot) for shot in shots_of(performance)],
    }

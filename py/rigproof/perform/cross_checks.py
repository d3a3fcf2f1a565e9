"""The checks on a score that no single key can make: that names exist, times fit, and bodies can do what is asked."""

import math
from collections.abc import Iterable

from rigproof.errors import suggest
from rigproof.formats.text import JsonFile, KeyPath
from rigproof.perform.actor.body_plan import BodyPlan
from rigproof.perform.direction.schedule import TIMED_LISTS
from rigproof.perform.prop_checks import check_use_of_props
from rigproof.perform.scene import plan_of
from rigproof.perform.score import actions as do
from rigproof.perform.score.fields import AXES
from rigproof.perform.score.score import Score
from rigproof.perform.stage.terrain import NO_FLOOR, Terrain

MAX_ACTORS = 32
MAX_NAMED = 12  # choices of a cycle, in its message
MAX_ENTRIES = {"props": 32, "choices": 20_000, "lights": 8, "cameras": 1000, "voices": 2000, "cues": 2000}
MAX_SET_PIECES = 64
MAX_BLOCKS = 500  # floors, walls and scenery, each
MAX_ACTOR_FRAMES = 400_000  # actors times frames, which is what memory grows with
MAX_NODE_FRAMES = 20_000_000  # the same for a cast, whose skeletons are of any size


def check_references(score: Score, source: JsonFile) -> None:
    _check_sizes(score, source)
    plans = {name: plan_of(score, name) for name in score.actors}
    _check_names(score, plans, source)
    _check_cast(score, source)
    terrain = Terrain(score.stage)
    for name, actor in score.actors.items():
        _check_place(actor.facing, ("actors", name, "facing"), score, plans, source, axes=True)
        if score.stage.floors and terrain.height(*actor.position) == NO_FLOOR:
            cure = "Move the actor, or add a floor to the stage."
            raise source.error(("actors", name, "position"), f"{name} does not stand on any floor", cure)
    for index, choice in enumerate(score.choices):
        _check_choice(choice, ("choices", index), score, plans, source)
    for key in ("voices", "cues", "cameras"):
        for index, entry in enumerate(getattr(score, key)):
            _check_time(entry.at, (key, index, "at"), score, source)
            if (who := getattr(entry, "actor", "")) or key == "cues":
                _check_one_of(who, score.actors, "actor", (key, index, "actor"), source)
    for index, camera in enumerate(score.cameras):
        if camera.follow:
            _check_one_of(camera.follow, score.actors, "actor", ("cameras", index, "follow"), source)
    _check_order(score, source)


def _check_order(score: Score, source: JsonFile) -> None:
    """Each `after` names one choice, and no choice waits for itself."""
    ids: dict[str, int] = {}
    for index, choice in enumerate(score.choices):
        if choice.id and ids.setdefault(choice.id, index) != index:
            cause = f'choices[{ids[choice.id]}] already has the id "{choice.id}"'
            raise source.error(("choices", index, "id"), cause, "Give each choice its own.")
    for key in TIMED_LISTS:
        for index, entry in enumerate(getattr(score, key)):
            if entry.after and entry.at:
                cure = 'Remove "at". To begin later, give a "delay".'
                raise source.error((key, index, "at"), "at cannot be given together with after", cure)
            if entry.after:
                _check_one_of(entry.after, ids, "choice with the id", (key, index, "after"), source)
            elif entry.delay:
                cure = 'Name a choice in "after", or write "at".'
                raise source.error((key, index, "delay"), "a delay counts from the end of another choice", cure)
    sound = {""}
    for name in ids:
        chain: dict[str, None] = {}
        while name not in sound and name not in chain:
            chain[name] = None
            name = score.choices[ids[name]].after
        if name in chain:
            circle = [*chain][[*chain].index(name) :]
            shown = " after ".join(f'"{each}"' for each in (*circle[:MAX_NAMED], name))
            cure = 'Give one of them an "at" in place of its "after".'
            raise source.error(("choices", ids[name], "after"), f"this choice waits for itself: {shown}", cure)
        sound.update(chain)


def _check_sizes(score: Score, source: JsonFile) -> None:
    counts: list[tuple[KeyPath, int, int]] = [
        (["actors"], len(score.actors), min(MAX_ACTORS, MAX_ACTOR_FRAMES // score.frames)),
    ]
    counts += [(["stage", key], len(getattr(score.stage, key)), MAX_BLOCKS) for key in ("floors", "walls", "scenery")]
    counts += [(["stage", key], len(getattr(score.stage, key)), MAX_SET_PIECES) for key in ("models", "rails")]
    counts += [([key], len(getattr(score, key)), most) for key, most in MAX_ENTRIES.items()]
    for path, count, most in counts:
        if count > most:
            raise source.error(path, f"there are {count} of these, and this score can have {most}", "Use fewer.")


def _check_names(score: Score, plans: dict[str, BodyPlan], source: JsonFile) -> None:
    """Places and the nodes of the exported file are both found by name, so no two may share one."""
    taken = {"stage", "stage_mesh", *AXES}
    for key in ("actors", "props", "targets"):
        for name in getattr(score, key):
            if not name.strip() or "." in name or not name.isprintable():
                raise source.error((key, name), "a name must be printable text with no full stop", "Rename it.")
            parts = (
                ["mesh", *plans[name].roles] if key == "actors" else ["mesh", "edge", "top"] if key == "props" else []
            )
            own = {name, *(f"{name}_{part}" for part in parts)}
            if own & taken:
                raise source.error((key, name), f'the name "{min(own & taken)}" is already in use', "Rename it.")
            taken |= own


def _check_cast(score: Score, source: JsonFile) -> None:
    """A model's nodes are named after its actor too, and there may be many."""
    owners, count = {name: name for name in ("stage", "stage_mesh", *score.props)}, 0
    for name, actor in score.actors.items():
        file = score.files.models.get(actor.model or "")
        own = file.model.skeleton.names if file else plan_of(score, name).roles
        count += len(own)
        for node in (f"{name}_{each}" for each in own):
            if owners.setdefault(node, name) != name:
                raise source.error(("actors", name), f'the name "{node}" is already in use', "Rename this actor.")
    if score.files.models and count * score.frames > MAX_NODE_FRAMES:
        cause = f"its actors have {count:,} nodes, and nodes times frames may be at most {MAX_NODE_FRAMES:,}"
        raise source.error(("seconds",), cause, "Make it shorter, or export the models with fewer bones.")


def _check_choice(choice: do.Choice, path: KeyPath, score: Score, plans: dict[str, BodyPlan], source: JsonFile) -> None:
    if not choice.who and len(plans) > 1:
        raise source.error(path, 'the key "who" is missing', suggest("", plans))
    who = choice.who or next(iter(plans))
    _check_one_of(who, plans, "actor", (*path, "who"), source)
    _check_time(choice.at, (*path, "at"), score, source)
    plan = plans[who]
    if choice.only_for.get(choice.do, plan.body) != plan.body:
        cause = f'"{choice.do}" is for a {choice.only_for[choice.do]}, and {who} is a {plan.body}'
        raise source.error((*path, "do"), cause, "Choose another action or another actor.")
    if getattr(choice, "over", None) == 0 and (choice.at > 0 or choice.after or choice.do in ("pat", "push", "sigh")):
        cure = "Give it some seconds. Only a pose at time 0 may take none."
        raise source.error((*path, "over"), "nothing can happen in no time", cure)
    if choice.do == "kneel" and plan.legs[0].bends < 0:
        cure = 'Have it "crouch". If its knees do bend forwards, bend them a little that way in its rest pose.'
        raise source.error((*path, "do"), f"the knees of {who} bend backwards, so it cannot kneel", cure)
    with_head = isinstance(choice, do.Reach | do.Release) and choice.limb in do.HEAD_LIMBS
    if isinstance(choice, do.OfLimb) and plan.body == "person" and not plan.arms and not with_head:
        cure = "If it has them, give their bones their roles in its sidecar."
        raise source.error((*path, "limb"), f"the model of {who} has no pair of arms with elbows", cure)
    if isinstance(choice, do.OfLimb):
        limbs = [limb.name for limb in plan.reaching_limbs]
        limbs += do.HEAD_LIMBS if isinstance(choice, do.Reach | do.Release) else ()
        _check_one_of(choice.limb, limbs, f"limb of {who} that can reach called", (*path, "limb"), source)
    check_use_of_props(choice, who, path, score, plans, source)
    _check_place(getattr(choice, "to", None), (*path, "to"), score, plans, source, axes=choice.do == "turn")
    if isinstance(choice, do.Reach) and isinstance(choice.along, str):
        blocks = [block.name for block in (*score.stage.walls, *score.stage.scenery) if block.name]
        blocks += [rail.name for rail in score.stage.rails if rail.name]
        _check_one_of(choice.along, blocks, "rail, wall or scenery called", (*path, "along"), source)
    if isinstance(choice, do.Reach) and choice.to == f"{who}.{choice.limb}":
        raise source.error((*path, "to"), "a limb cannot reach for itself", "Name another actor's.")
    if isinstance(choice, do.Stroke):
        _check_one_of(choice.to.partition(".")[0], plans.keys() - {who}, "other actor", (*path, "to"), source)
    if isinstance(choice, do.Walk):
        _check_place(choice.facing, (*path, "facing"), score, plans, source, axes=True)
        for index, place in enumerate(choice.via):
            _check_place(place, (*path, "via", index), score, plans, source, axes=False)


def _check_place(
    place: object, path: KeyPath, score: Score, plans: dict[str, BodyPlan], source: JsonFile, *, axes: bool
) -> None:
    if isinstance(place, float) and abs(place) > math.tau:
        cure = f"Directions are in radians: {place:g}° is {math.radians(place):.3f}."
        raise source.error(path, f"{place:g} is more than a whole turn", cure)
    if not isinstance(place, str):
        return
    name, dot, part = place.partition(".")
    if dot and name in plans:
        _check_one_of(part, plans[name].roles, f"part of {name} called", path, source)
    else:
        _check_one_of(place, [*score.targets, *plans, *score.props, *(AXES if axes else ())], "place", path, source)


def _check_one_of(name: str, valid: Iterable[str], noun: str, path: KeyPath, source: JsonFile) -> None:
    if name not in valid:
        raise source.error(path, f'there is no {noun} "{name}"', suggest(name, valid))


def _check_time(seconds: float, path: KeyPath, score: Score, source: JsonFile) -> None:
    if seconds > score.seconds:
        cause = f"{seconds:g} s is after the end of the film, at {score.seconds:g} s"
        raise source.error(path, cause, 'Make it earlier, or raise "seconds".')

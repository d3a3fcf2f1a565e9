"""The checks on a score's props, and on the choices that use them."""

from collections.abc import Mapping

from rigproof.errors import suggest
from rigproof.formats.text import JsonFile, KeyPath
from rigproof.perform.actor.body_plan import BodyPlan
from rigproof.perform.biped.sitting import HIGHEST
from rigproof.perform.carry.grips import heaviest, widest
from rigproof.perform.score import actions as do
from rigproof.perform.score.props import Item, Seat
from rigproof.perform.score.score import Door, Score
from rigproof.perform.stage.item import mass_of

NOUNS = {Door: "door", Item: "object", Seat: "seat"}


def check_use_of_props(
    choice: do.Choice, who: str, path: KeyPath, score: Score, plans: Mapping[str, BodyPlan], source: JsonFile
) -> None:
    plan = plans[who]

    def named(key: str, kind: type, *more: str) -> None:
        valid = [*(name for name, prop in score.props.items() if isinstance(prop, kind)), *more]
        if (name := getattr(choice, key)) is not None and name not in valid:
            noun = NOUNS[kind]
            how = suggest(name, valid) if valid else f'Add it to "props", with "kind": "{noun}".'
            cause = f'"{name}" is no {noun}' if name in score.props else f'there is no {noun} "{name}"'
            raise source.error((*path, key), cause, how)

    if isinstance(choice, do.Grip | do.Push):
        named("prop", Door)
    elif isinstance(choice, do.Posture) and choice.on is not None:
        named("on", Seat, do.FLOOR)
        if isinstance(seat := score.props.get(choice.on), Seat):
            _check_seat(seat, who, plan, (*path, "on"), source)
    elif isinstance(choice, do.Handling):
        named("prop", Item)
        key = "to" if isinstance(choice, do.Give) else "partner"
        team = [who, *filter(None, [getattr(choice, key, None)])]
        if team[1:] and team[1] not in (others := [name for name in plans if name != who]):
            raise source.error((*path, key), f'there is no other actor "{team[1]}"', suggest(team[1], others))
        for name in (name for name in team if plans[name].body == "person" and not plans[name].arms):
            cure = "If it has them, give their bones their roles in its sidecar."
            raise source.error(path, f"the model of {name} has no pair of arms with elbows", cure)
        if isinstance(choice, do.PickUp) and isinstance(item := score.props[choice.prop], Item):
            _check_load(choice, item, {name: plans[name] for name in team}, path, source)


def _check_seat(seat: Seat, who: str, plan: BodyPlan, path: KeyPath, source: JsonFile) -> None:
    if plan.body != "person":
        raise source.error(path, f"only a person sits on a seat, and {who} is a {plan.body}", 'Leave "on" out.')
    if seat.size and seat.size[1] > (most := HIGHEST * plan.hip_height):
        cause = f"this seat is {seat.size[1]:.2f} m high, and {who} cannot get onto one above {most:.2f} m"
        raise source.error(path, cause, 'Lower it with "size" or "height", or make the actor taller.')


def _check_load(choice: do.PickUp, item: Item, team: Mapping[str, BodyPlan], path: KeyPath, source: JsonFile) -> None:
    names, has_dog = " and ".join(team), any(plan.body == "dog" for plan in team.values())
    if has_dog and (choice.limb or choice.partner):
        key = "limb" if choice.limb else "partner"
        raise source.error((*path, key), "a dog takes a thing in its mouth, and alone", f'Leave "{key}" out.')
    if choice.partner and not choice.over:
        raise source.error((*path, "over"), "two must lift a thing before they carry it", "Give it some seconds.")
    if item.size is None:
        return
    if (mass := mass_of(item)) > (most := sum(map(heaviest, team.values()))):
        cause = f'"{choice.prop}" weighs {mass:.3g} kg, and {names} can lift {most:.3g} kg'
        raise source.error((*path, "prop"), cause, 'Lower its "mass", or have a person name a "partner".')
    if (across := min(item.size[::2])) > (most := min(map(widest, team.values()))):
        cause = f'"{choice.prop}" is {across:.2f} m across, and {names} can take hold of {most:.2f} m'
        raise source.error((*path, "prop"), cause, 'Make it smaller, with "size" or "height".')

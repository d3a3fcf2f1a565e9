"""The worker's job that casts a visitor's character, to stand on the porch of the Threshold scene."""

from typing import Any

from rigproof.browser.character.gate_jobs import examined
from rigproof.browser.performance.costume import costume_glb, costume_json, stand_in_json
from rigproof.browser.upload import Upload
from rigproof.errors import InputError
from rigproof.jobs.cast_pose import as_modelled
from rigproof.maths.easing import clamp
from rigproof.perform.cast.casting import Casting
from rigproof.perform.cast.measure import cast
from rigproof.perform.cast.model_file import ModelFile
from rigproof.perform.cast.size import default_height
from rigproof.perform.cast.standing import CannotActError
from rigproof.rig.rest_pose import RestPose
from rigproof.rig.rig import Rig

# From the floor to the top of the body: the least that can be seen and dragged, and the most that fits the porch.
HEIGHTS_M = {"biped": (1.1, 1.9), "quadruped": (0.5, 1.15)}
BROADEST_M = 0.8  # it must pass through the doorway
WITHERS = 0.75  # of a quadruped's whole height, roughly: `cast` takes its height there


def guest(upload: Upload, file: str, height: float | None = None, forward: str | None = None) -> dict[str, Any]:
    now = examined(upload, file, height, forward)
    character = as_modelled(now.character)
    try:
        casting, resized = _cast_to_fit(character.rest, character.rig)
    except CannotActError as error:
        cure = error.cure.replace("in its sidecar", "under Roles")
        raise InputError(file, f"it cannot act: {error.cause}", cure) from None
    model = ModelFile.of(file, upload.open(file), now.document, character.rest.skeleton)
    described = stand_in_json(casting) | costume_json(model)
    return described | {"guest": True, "body": casting.body, "resized": resized, "model": costume_glb(model)}


def _cast_to_fit(rest: RestPose, rig: Rig) -> tuple[Casting, bool]:
    """And whether it had to be resized."""
    casting, own = cast(rest, rig), rig.height / rig.metre
    if (measured := casting.unasked_height) and default_height(casting.body, measured) != measured:
        casting = cast(rest, rig, measured)  # the porch has its own limits
    least, most = HEIGHTS_M[rig.body]
    breadth = 2 * max(abs(left) + radius for left, _, radius in casting.bumpers)
    fitting = clamp(own * min(1.0, BROADEST_M / breadth), least, most)
    if fitting == own:
        return casting, False
    return cast(rest, rig, fitting * (WITHERS if rig.body == "quadruped" else 1.0)), True

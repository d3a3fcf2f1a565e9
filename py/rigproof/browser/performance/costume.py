"""A cast character as the live scene's page takes it: from a film's folder, or from the worker for a visitor's own."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np

from rigproof.browser.character.to_json import transforms
from rigproof.formats.gltf import write_glb
from rigproof.formats.schema import plain
from rigproof.model import Capsule, Model
from rigproof.model.solids import srgb
from rigproof.perform.cast.casting import Casting
from rigproof.perform.cast.model_file import ModelFile


def stand_in_json(casting: Casting) -> dict[str, Any]:
    """All that steps the actor, and that draws it without its mesh. A capsule's node counts from the actor's first."""
    return {"casting": plain(casting), "capsules": [_capsule(capsule) for capsule in casting.capsules]}


def costume_json(file: ModelFile) -> dict[str, Any]:
    skeleton = file.model.skeleton
    rest = transforms(skeleton.translations, skeleton.rotations, skeleton.scales)
    springs = {"springs": asdict(replace(file.model.springs, faults=()))} if file.model.springs.driven else {}
    return {"skeleton": {"parents": skeleton.parents, "rest": rest.ravel().tolist()}} | springs


def costume_glb(file: ModelFile) -> bytes:
    """Its nodes, meshes and textures. Its clips are no part of the scene, and are left out."""
    credit = "; ".join((*file.licence.authors, *file.licence.copyright, *file.licence.terms))
    return write_glb(Model(file.model.skeleton), grafts=[file.graft], credit=credit)


def _capsule(capsule: Capsule) -> dict[str, Any]:
    ends = np.round([*capsule.start, capsule.start_radius, *capsule.end, capsule.end_radius], 4).tolist()
    return {"node": capsule.node, "ends": ends, "colour": srgb(capsule.colour).round(4).tolist()}

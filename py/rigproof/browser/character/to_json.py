"""Findings and skeletons as the page takes them."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np

from rigproof.browser.character.page_words import on_the_page
from rigproof.findings import WORST_FIRST, Finding
from rigproof.maths.arrays import Floats
from rigproof.model import Skeleton


def shown_findings(findings: Iterable[Finding]) -> list[dict[str, Any]]:
    return [
        each.to_json()
        | {"message": on_the_page(each.message), "cure": on_the_page(each.cure), "rank": WORST_FIRST.index(each.status)}
        | dict(zip(("measured", "limit"), each.shown, strict=True))
        for each in findings
    ]


def shown_skeleton(skeleton: Skeleton, joints: Collection[int]) -> dict[str, Any]:
    return {
        "names": skeleton.names,
        "parents": skeleton.parents,
        "joints": [node for node in skeleton.order if node in joints],
        "rest": transforms(skeleton.translations, skeleton.rotations, skeleton.scales).ravel().tolist(),
    }


def bounds(points: Floats) -> list[list[float]]:
    return [points.min(axis=0).tolist(), points.max(axis=0).tolist()]


def transforms(translations: Floats, rotations: Floats, scales: Floats) -> Floats:
    """Ten numbers for each node, as three/skinned-model.js reads them."""
    return np.concatenate([translations, rotations, np.broadcast_to(scales, translations.shape)], axis=-1)

"""Two cuts of a short film and of a clip, in which it is known where each moment went."""

from dataclasses import replace

import numpy as np

from rigproof.examples.clips import as_centimetre_bvh, walk

EARLIER = {
    "seconds": 2.5,
    "picture": {"width": 160, "height": 90},
    "cameras": [{"position": [0.3, 0.6, 2.2], "look_at": [0.3, 0.35, 0]}],
    "actors": {"rex": {"body": "dog"}},
    "choices": [
        {"at": 0, "do": "carry", "wag": 1, "over": 0},  # so that no two frames are alike
        {"at": 0.5, "do": "walk", "to": [0.6, 0], "until": 1.75},
        {"at": 2, "do": "crouch", "over": 0.4},
    ],
}
# A second is put before the walk, with another walk in it. The crouch goes, and a look comes.
LATER = EARLIER | {
    "seconds": 3.5,
    "choices": [
        EARLIER["choices"][0],
        {"at": 0.5, "do": "walk", "to": [0.15, 0], "until": 1.25},
        {"at": 1.5, "do": "walk", "to": [0.6, 0], "until": 2.75},
        {"at": 3, "do": "look", "to": [0, 3]},
    ],
}
WALK_FRAMES = (12, 36)  # where the walk that both have begins
PAUSE_FRAMES = 20


def walk_bvh(paused=False, **options):
    """A pause is put in while both feet are down, before the third plant."""
    skeleton, clip = walk(cycles=3, **options)
    frames = np.repeat(np.arange(clip.frames), np.where(np.arange(clip.frames) == 18, 1 + paused * PAUSE_FRAMES, 1))
    held = replace(clip, translations=clip.translations[frames], rotations=clip.rotations[frames])
    return as_centimetre_bvh(skeleton, held)

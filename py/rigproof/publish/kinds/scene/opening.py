"""The opening pose of the Threshold scene, and the still picture shown while it loads."""

import io
from dataclasses import replace

from rigproof.browser.performance.live_files import live_files
from rigproof.examples import FOLDER
from rigproof.film.stills import stills
from rigproof.perform import Actor, Score
from rigproof.perform.recording import record
from rigproof.perform.score.actions import Carry, Look, Reach
from rigproof.perform.score.presentation import Camera, Picture
from rigproof.perform.score.score import Door
from rigproof.perform.snapshots import Snapshots
from rigproof.perform.validation import read_score

FILM = "threshold.json"
DOOR_AJAR = 0.62  # radians: lamplight gets out, and a hand can still reach the door
WIDTH, HEIGHT = 1216, 544  # wider than the stage, which crops its sides as the live camera does
CAMERA = Camera(position=(5.1, 1.5, 2.9), look_at=(1.05, 0.88, -0.3), fov_deg=29)  # frames it all in a square, too


def opening_score() -> Score:
    film = read_score((FOLDER / FILM).read_bytes(), FILM)
    return Score(
        seconds=0.1,
        stage=film.stage,
        props={name: replace(door, angle=DOOR_AJAR) for name, door in film.props.items() if isinstance(door, Door)},
        actors={
            "dog": Actor(body="dog", position=(1.78, -0.45), facing=-0.05),
            "person": Actor(body="person", position=(0.62, -0.26), facing=-1.35),
        },
        choices=(
            Look(at=0, who="dog", do="look", to=(1.45, 1.1, 0.8), over=0),
            Look(at=0, who="person", do="look", to=(0.7, 1.3, 1.2), over=0),
            Reach(at=0, who="person", do="reach", limb="left_hand", to=(0.2, 1.14, 0.02), over=0),
            Carry(at=0, who="dog", do="carry", head=0.3, ears=0.8, tail=0.3, over=0),
        ),
        picture=Picture(width=WIDTH, height=HEIGHT, sky=film.picture.sky),
        cameras=(CAMERA,),
        lights=film.lights,
    )


def opening_files() -> dict[str, bytes]:
    """By path from the scene's folder."""
    snapshots, jpeg = Snapshots(), io.BytesIO()
    performance = record(opening_score(), snapshots.note)
    stills(performance, [0])[0].save(jpeg, "JPEG", quality=68, optimize=True, progressive=True)
    return {"still.jpg": jpeg.getvalue(), **live_files(performance, snapshots)}

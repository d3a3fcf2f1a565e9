"""python tests/benchmarks/contact_sheet.py OUT.png FILE[:CLIP]... [--frames 8 | --at 0,12,40] [--views 30,90]

A contact sheet: a row for each clip and view, with its skinned mesh at evenly spaced frames. Name a source and then
its retargeted copy to see them one above the other. A file with no mesh is drawn as a mannequin. The camera follows
the hips along the ground, and the line is the floor. `sheet` does the same for clips in memory.
"""

import argparse
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from rigproof.disk.input_file import read_input
from rigproof.draw.camera import OrthographicCamera, view_from
from rigproof.draw.reports.portrait import INK, OVERSAMPLE, PAPER, draw_meshes, posed_meshes
from rigproof.jobs.clip_files import Reading, open_clips
from rigproof.retarget.mannequin import mannequin_mesh


def opened(name):
    """The row for FILE or FILE:CLIP."""
    file, _, clip = name.partition(":")
    clips = open_clips(read_input(Path(file), file), Reading())
    meshes = clips.document.model.meshes if hasattr(clips.document, "model") else ()
    return Path(name).name, clips.rigs[0], meshes, clips.clip(clips.chosen(clip or None)[0])


def sheet(rows, frames=8, views=(30,), side_px=200):
    """Each row is (label, rig, meshes, clip). `frames` is a count or a list. A view of 0° is from the front."""
    strips = [_strip(*row, frames, view, side_px * OVERSAMPLE) for row in rows for view in views]
    return Image.fromarray(np.concatenate([np.asarray(strip.reduce(OVERSAMPLE)) for strip in strips]))


def _strip(label, rig, meshes, clip, frames, view_deg, side):
    if isinstance(frames, int):
        frames = np.linspace(0, clip.frames - 1, frames + 2).round().astype(int)[1:-1].tolist()
    upright, meshes = np.eye(4), meshes or [mannequin_mesh(rig)]
    upright[:3, :3] = rig.basis
    poses = []
    for frame in frames:
        world = upright @ clip.world(rig.skeleton, min(frame, clip.frames - 1))
        world[:, :3, 3] -= world[[leg.hip for leg in rig.legs], :3, 3].mean(axis=0) * (1, 0, 1)
        poses.append(posed_meshes(meshes, world))
    points = np.concatenate([part.points for parts in poses for part in parts])
    floor = rig.floor or 0.0
    low, high = min(points[:, 1].min(), floor), points[:, 1].max()
    scale = 0.86 * side / max(high - low, 1.6 * np.abs(points[:, ::2]).max())
    ahead = rig.basis @ rig.facing
    view = view_from(np.eye(3), view_deg + np.degrees(np.arctan2(ahead[0], ahead[2])))
    camera = OrthographicCamera(view, scale, (side / 2, 0.95 * side + low * scale))
    strip = Image.new("RGB", (side * len(frames), side), PAPER)
    for place, (frame, parts) in enumerate(zip(frames, poses, strict=True)):
        cell, line = Image.new("RGB", (side, side), PAPER), camera.origin[1] - floor * scale
        ImageDraw.Draw(cell).line((0, line, side, line), INK)
        draw_meshes(cell, camera, parts)
        ImageDraw.Draw(cell).text((4, 2), f"{frame}" if place else f"{frame} {label}", INK, font_size=22)
        strip.paste(cell, (place * side, 0))
    return strip


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out")
    parser.add_argument("clips", nargs="+")
    parser.add_argument("--frames", type=int, default=8)
    parser.add_argument("--at", type=lambda text: [*map(int, text.split(","))])
    parser.add_argument("--views", type=lambda text: [*map(float, text.split(","))], default=[30])
    parser.add_argument("--size", type=int, default=200, help="pixels along the side of one picture")
    given = parser.parse_args()
    sheet([*map(opened, given.clips)], given.at or given.frames, given.views, given.size).save(given.out)

"""The contacts file and the sidecar beside what `lock` or `convert` writes."""

from pathlib import Path

from rigproof.disk import files
from rigproof.disk.outputs import Outputs
from rigproof.formats.companions import CONTACTS_SUFFIX, SIDECAR_SUFFIX
from rigproof.formats.suffixes import CLIP_SUFFIXES
from rigproof.formats.text import read_json
from rigproof.jobs.lock_companions import Companions

_COMPANIONS = (CONTACTS_SUFFIX, SIDECAR_SUFFIX)  # in the order of `Companions`


class CompanionFiles:
    """`present` are those that are there already and will still speak of the file once it is written."""

    def __init__(self, path: Path, target: Path, outputs: Outputs) -> None:
        self._path, self._target, self._outputs = path, target, outputs
        self._beside = [files.sidecar_path(target, each) for each in _COMPANIONS]
        self._stale = [each for each in self._beside if outputs.is_ours(each) and _is_only_for(target, each)]
        self.present = Companions(
            *(each.read_bytes() if files.is_file(each) and each not in self._stale else None for each in self._beside)
        )

    def write(self, data: bytes, carried: Companions) -> list[Path]:
        """Writes the file too. Returns the companions that it wrote."""
        companions = {
            place: own
            for kind, own, there, held in zip(_COMPANIONS, carried, self._beside, self.present, strict=True)
            if own is not None and ((place := _sidecar_target(self._path, self._target, kind)) == there or own != held)
        }
        self._outputs.write({self._target: data} | companions)
        self._outputs.remove(each for each in self._stale if each not in companions)  # they spoke of the old file
        return list(companions)


def companion_targets(path: Path, target: Path) -> list[Path]:
    """The output paths of the input's sidecars."""
    return [
        _sidecar_target(path, target, suffix)
        for suffix in _COMPANIONS
        if files.is_file(files.sidecar_path(path, suffix))
    ]


def _sidecar_target(path: Path, target: Path, suffix: str) -> Path:
    """A sidecar's output path. If walk.glb is written beside walk.bvh, it gets walk.glb.rig.json, not the input's."""
    shared = files.real(path.parent) == files.real(target.parent) and files.folded(path.stem) == files.folded(
        target.stem
    )
    return target.with_name(target.name + suffix) if shared else files.sidecar_path(target, suffix)


def _is_only_for(target: Path, companion: Path) -> bool:
    """Not so for walk.rig.json where walk.bvh and walk.glb both exist, unless it names its file."""
    others = {files.sidecar_path(target, suffix) for suffix in CLIP_SUFFIXES if suffix != target.suffix.lower()}
    if files.folded(companion.name).startswith(files.folded(target.name) + ".") or not any(map(files.is_file, others)):
        return True
    said = read_json(companion.read_bytes(), str(companion)).value
    return bool(said.get("file") == target.name)

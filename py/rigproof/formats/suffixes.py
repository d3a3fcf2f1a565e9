"""The one list of the suffixes of characters, and the one of clips."""

FBX = ".fbx"  # read as glTF, and never written
GLTF_SUFFIXES = (".glb", ".gltf", ".vrm")
MOTION_SUFFIXES = (".bvh", ".vrma")  # these hold no character

CHARACTER_SUFFIXES = (*GLTF_SUFFIXES, FBX)
CLIP_SUFFIXES = (*CHARACTER_SUFFIXES, *MOTION_SUFFIXES)
FOREIGN_MODEL_SUFFIXES = (".blend",)  # listed so that they get a message, and are not silently skipped


def is_fbx(file: str) -> bool:
    return file.lower().endswith(FBX)


def written_name(file: str) -> str:
    """The name of what is written for this input, where none is given: its own, but .glb for an .fbx."""
    return file[: -len(FBX)] + ".glb" if is_fbx(file) else file

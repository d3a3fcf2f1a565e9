"""The meshes' loops are compiled with fused multiply-add."""

from rigproof.draw.toon import compiled as loops
from rigproof.draw.toon.compiled import Function


def compiled(function: Function) -> Function:
    return loops.compiled(function, fused=True)


def inlined(function: Function) -> Function:
    return loops.inlined(function, fused=True)

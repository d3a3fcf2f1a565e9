"""BVH motion files."""

from rigproof.formats.bvh.read import BvhDocument, is_bvh, read_bvh
from rigproof.formats.bvh.write import rewrite_bvh, write_bvh

__all__ = ["BvhDocument", "is_bvh", "read_bvh", "rewrite_bvh", "write_bvh"]

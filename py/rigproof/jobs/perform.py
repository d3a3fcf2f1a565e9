"""`rigproof perform`: solve a score and prove its motion, with no picture or sound."""

from dataclasses import dataclass

from rigproof.contacts.events import contacts_json
from rigproof.findings import Finding
from rigproof.formats.gltf import Decoders, Fetch
from rigproof.formats.text import write_json
from rigproof.perform.export import performance_glb
from rigproof.perform.performance import Performance
from rigproof.perform.proofs import gather, prove
from rigproof.perform.proofs.data_files import FORMAT_VERSION, residuals_json, solver_compare_json
from rigproof.perform.recording import record
from rigproof.perform.score.score import Score


@dataclass(frozen=True, eq=False)
class Performed:
    performance: Performance
    findings: tuple[Finding, ...]
    files: dict[str, bytes]  # by path from the film's folder


def perform(score: Score, *, fetch: Fetch | None = None, decoders: Decoders | None = None) -> Performed:
    """Perform `score`, from `read_score`, and prove the motion that was written.

    A demand that no body could meet is not an error: it is performed as far as it can be, and fails a finding.
    fetch: gives the bytes of a file that the score names, by its path from the score's folder.
    decoders: for Draco, meshopt and FBX.
    """
    return write_and_prove(record(with_files(score, fetch, decoders)))


def with_files(score: Score, fetch: Fetch | None, decoders: Decoders | None) -> Score:
    """`load_files`, which is imported only for a score that needs it."""
    if not score.lacks_files:
        return score
    from rigproof.jobs.score_files import load_files

    return load_files(score, fetch, decoders)


def write_and_prove(performance: Performance) -> Performed:
    glb = performance_glb(performance)
    evidence = gather(performance, glb)
    findings = (*prove(evidence), *_missing_textures(performance), *_sizes(performance.score))
    assertions = {"version": FORMAT_VERSION, "findings": [finding.to_json() for finding in findings]}
    files = {
        "performance.glb": glb,
        "data/contacts.json": write_json(contacts_json(performance.events, performance.score.fps)),
        "data/assertions.json": write_json(assertions, indent=2),
        "data/residuals.json": write_json(residuals_json(evidence)),
        "data/solver_compare.json": write_json(solver_compare_json(evidence), indent=2),
    }
    return Performed(performance, findings, files)


def _sizes(score: Score) -> list[Finding]:
    if not score.files.castings:
        return []
    from rigproof.perform.cast.size import check_sizes  # late: a score with no cast is proved sooner

    return check_sizes(score.files.castings)


def _missing_textures(performance: Performance) -> list[Finding]:
    lacking = {
        each.file.path: each.file.missing_textures[0] for each in performance.placed if each.file.missing_textures
    }
    message = " ".join(f"{path} goes without a texture: {error.cause}." for path, error in lacking.items())
    return [Finding("textures", "warn", message, cure="Put the textures beside the model.")] if lacking else []

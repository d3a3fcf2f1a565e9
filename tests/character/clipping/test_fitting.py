import numpy as np
import pytest

from gltf_peers import ask_peers
from rigproof.character.clipping.finding import MAX_DEPTH_M
from rigproof.character.clipping.fitting import fit_colliders
from rigproof.character.clipping.outfit import outfit_of
from rigproof.character.clipping.takes import takes_of
from rigproof.character.clipping.trial import try_on
from rigproof.examples.characters import example_characters
from skirts import courier, figure_of
from three_vrm import read_in_three_vrm


@pytest.fixture(scope="module", params=["VRMC_springBone", "VRM"])
def fitted(request):
    data = courier(vrm_0=request.param == "VRM")
    written, notes = fit_colliders(figure_of(data), data)
    figure = figure_of(written)
    return request.param, data, written, notes, figure, try_on(figure, outfit_of(figure), takes_of(figure))


def test_the_skirt_is_cleared_without_tearing_also_as_three_vrm_plays_it(fitted):
    _, _, written, notes, _, trial = fitted
    assert trial.worst.reading.depth < MAX_DEPTH_M
    assert trial.stretch < 3.34  # as the example comes
    assert max(result.reading.depth for result in read_in_three_vrm(written, trial)) < MAX_DEPTH_M
    assert f"goes {trial.worst.reading.depth * 1000:.0f} mm through it" in notes[0]


def test_the_file_is_valid_in_its_own_version_and_stands_as_it_did(fitted):
    extension, data, written, _, figure, _ = fitted
    assert list(figure.document.json["extensions"]) == [extension]
    assert not figure.model.springs.faults
    before, after = ask_peers([data, written])
    assert after["errors"] == []
    assert np.abs(np.subtract(before["poses"], after["poses"])).max() < 1e-5


def test_a_garment_that_passes_is_left_alone(fitted):
    _, _, written, _, figure, _ = fitted
    again, notes = fit_colliders(figure, written)
    assert again is written
    assert notes[0].startswith("Fitted no colliders")


def test_a_character_without_springs_is_left_alone():
    data = example_characters()["courier.glb"]
    assert fit_colliders(figure_of(data), data) == (
        data,
        ["Fitted no colliders. It has no springs, so no garment or hair swings."],
    )

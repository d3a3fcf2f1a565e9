import json
from pathlib import Path

import pytest

from rigproof.errors import InputError
from rigproof.examples import CUTOUT_FILE, FOLDER
from rigproof.formats.gltf import read_gltf
from rigproof.jobs.mount import mount
from support.driving.cutout_driving import check_placing, check_posing, handle, press
from support.driving.scene_driving import CUTOUT, drag, wait_until_started

GARDENER = FOLDER / "gardener.svg"
DROP = """([root, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], "<b>mine.stk"));
  root.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def download(page, suffix):
    with page.expect_download() as saved:
        page.click(f"{CUTOUT} [data-save='{suffix}']")
    return Path(saved.value.path()).read_bytes()


def test_a_cutouts_page_places_poses_opens_and_downloads(visit):
    page = visit("cutouts/fisher/")
    assert page.locator("[data-panel=family] .distance.wrong").all_text_contents() == ["194", "195"]
    start, drawing = (page.locator(f"{CUTOUT} {part}").bounding_box() for part in ("[data-action=start]", ".panels"))
    assert start["y"] >= drawing["y"] + drawing["height"]
    press(page, "start")
    wait_until_started(page, CUTOUT)
    check_placing(page)
    check_posing(page)

    at_rest = download(page, ".svg")
    drag(page, handle(page, "left_hand"), (0, -70))
    assert download(page, ".svg") != at_rest == mount(CUTOUT_FILE.read_bytes(), "x").export(".svg", "x")
    assert [clip.name for clip in read_gltf(download(page, ".glb"), "x").clips()] == ["pose"]

    chooser = page.locator(f"{CUTOUT} input[type=file]")
    pivot = b"\x01\x05\x00\x00\x01\x00"
    with pytest.raises(InputError) as refusal:
        mount(pivot, "man.stk")
    chooser.set_input_files({"name": "man.stk", "mimeType": "", "buffer": pivot})
    assert page.inner_text(".trouble:not(:empty)") == str(refusal.value)

    chooser.set_input_files(GARDENER)
    page.wait_for_selector("h2:text-is('Findings for gardener.svg')")
    report = mount(GARDENER.read_bytes(), "x")
    assert page.locator(".findings p span:first-child").all_inner_texts() == [f.message for f in report.findings]
    assert mount(download(page, ".stk"), "x").to_json()["parts"] == report.to_json()["parts"]
    ours, its = (read_gltf(data, "x").model.meshes[0] for data in (report.export(".glb", "x"), download(page, ".glb")))
    assert its.positions.max(axis=0) == pytest.approx(ours.positions.max(axis=0))

    japanese = '<svg><circle id="head" r="5" fill="oklch(0.7 0.1 150)"/><circle id="帽子" cx="99" r="1"/></svg>'
    chooser.set_input_files({"name": "sjis.svg", "mimeType": "", "buffer": japanese.encode("cp932")})
    page.wait_for_selector(".findings li:has-text('帽子')")  # each took a library of its own
    assert b"#6fb07d" in download(page, ".svg")

    document = json.loads(CUTOUT_FILE.read_bytes()) | {"studio": {"take": 3}}
    page.evaluate(DROP, [page.query_selector(".cutout"), json.dumps(document)])
    page.wait_for_selector("h1:text-is('<b>mine.stk')")
    handle(page, "head").focus()
    press(page, "turn")
    document["parts"]["head"]["rotation"] = 90
    assert json.loads(download(page, ".stk")) == document
    page.wait_for_selector(".findings li:first-child:has-text('Both ends of the head')")
    assert page.inner_text(".heading .status") == "warn"
    assert page.inner_text("[data-tally]").startswith("1 warn")

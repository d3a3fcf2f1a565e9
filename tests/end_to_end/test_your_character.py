"""Each test is one long visit, because two Pythons start for each page."""

import base64
import io
import json
from pathlib import Path

import DracoPy
import numpy as np
import pytest
from PIL import Image

from rigproof.decoders import DECODERS
from rigproof.errors import InputError
from rigproof.examples.characters import biped, example_characters
from rigproof.examples.clips import example_clips
from rigproof.examples.skirted import skirted_files
from rigproof.formats.gltf import read_gltf, write_glb
from rigproof.formats.gltf.packing import as_text
from rigproof.jobs.check import check
from rigproof.jobs.contacts import contacts
from rigproof.jobs.fix import fix
from rigproof.jobs.retarget import retarget
from rigproof.model import Clip
from support.clips.skating_clip import skating_bvh, skating_glb
from support.driving.accessibility import assert_accessible
from support.driving.scene_driving import DOG, centre, drag, limb_end, picture, residual, survives_a_lost_context
from support.driving.scene_inputs import lifts_by_every_means
from support.fbx.text_files import WALKER, Z_UP
from support.gltf.gltf_samples import triangle

SCENE = '[data-scene="character"]'
COURIER, TOPPLED = (example_characters()[f"courier{kind}.glb"] for kind in ("", "_toppled"))
ONLY_THIS_SCENE = """new MutationObserver(() => {
  const others = document.querySelectorAll('[data-scene]:not([data-scene="character"])');
  for (const other of others) other.dataset.start = "tap";
}).observe(document, {childList: true, subtree: true})"""


class Visitor:
    def __init__(self, visit, width, address="scene/"):
        scale = min(1, 640 / width)  # WebGL is drawn in software
        self.page = visit(address, width, prepare=self._prepare, reduced_motion="reduce", device_scale_factor=scale)
        self.scene = self.page.locator(SCENE)

    def _prepare(self, page):
        self.requests = []
        page.add_init_script(ONLY_THIS_SCENE)
        page.context.on("request", lambda request: self.requests.append((request.method, request.url)))

    def __getitem__(self, selector):
        return self.scene.locator(selector)

    def handle(self, name):
        return self[f'[data-target="{name}"]']

    def pick(self, files):
        given = [{"name": name, "mimeType": "", "buffer": data} for name, data in files.items()]
        self['[type="file"]'].set_input_files(given)

    def drop(self, name, data):
        transfer = self.page.evaluate_handle(
            """([name, text]) => {
              const transfer = new DataTransfer();
              transfer.items.add(new File([Uint8Array.from(atob(text), (char) => char.charCodeAt(0))], name));
              return transfer;
            }""",
            [name, base64.b64encode(data).decode()],
        )
        self[".stage"].dispatch_event("drop", {"dataTransfer": transfer})

    def press(self, name):
        self.scene.get_by_role("button", name=name, exact=True).click()

    def wait(self, *states):
        self.page.wait_for_selector(f"{SCENE}:is([data-check=done], [data-check=failed], [data-state=failed])")
        assert self.scene.get_attribute("data-check") in (states or ["done"]), self.scene.inner_text()

    def wait_for_the_verdict(self):
        """And not for the findings in motion."""
        self.page.wait_for_selector(f"{SCENE}:not([data-check=working])")
        assert self[".trouble"].inner_text() == ""

    def drawn(self):
        self[".stage"].scroll_into_view_if_needed()
        self.page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def drag(self, name, by):
        drag(self.page, self.handle(name), by)
        self.drawn()

    def end(self, name):
        return np.array(limb_end(self.handle(name)))

    def download(self, name):
        with self.page.expect_download() as coming:
            self.press(name)
        return coming.value.suggested_filename, Path(coming.value.path()).read_bytes()

    def statuses(self, report="character"):
        rows = self[f'[data-report="{report}"] [data-finding]'].all()
        return {row.get_attribute("data-finding"): row.locator(".status").inner_text() for row in rows}

    def sidecar(self):
        return self["[data-companion=sidecar] span"].inner_text()

    def assert_accessible(self):
        assert_accessible(self.page, "#character")
        assert self.page.evaluate("document.documentElement.scrollWidth") <= self.page.viewport_size["width"]


def skating_twice():
    model, (clip,) = biped("#3f8f8a"), read_gltf(skating_glb(), "a.glb").clips()
    bones = np.s_[:, : len(model.skeleton.names)]  # the file has one more node, for the mesh
    keys = clip.translations[bones], clip.rotations[bones]
    return write_glb(model, [Clip(name, clip.fps, *keys) for name in ("walk", "again")])


def statuses_of(findings):
    return {finding.id: finding.status for finding in findings}


def poses_by_pointer_and_keys(it):
    lifts_by_every_means(it.page, SCENE, "rightFoot")
    feet, hips, before = it.end("leftFoot"), it.end("hips"), picture(it.page, SCENE)
    it.drag("hips", (0, 25))
    assert it.end("hips")[1] < hips[1] - 0.05
    assert it.end("leftFoot") == pytest.approx(feet, abs=1e-3)
    assert it.handle("leftFoot").get_attribute("data-status") == "planted"
    assert np.abs(picture(it.page, SCENE) - before).mean() > 0.5
    it.drag("leftHand", (110, -130) if it.page.viewport_size["width"] < 600 else (280, -200))
    assert it.handle("leftHand").get_attribute("data-status") == "short"
    assert residual(it.handle("leftHand")) > 0.05


def downloads_what_it_shows(it):
    (name, repaired), (sidecar_name, sidecar) = it.download("Repaired file"), it.download("Sidecar")
    assert (name, sidecar_name) == ("héro-repaired.glb", "héro-repaired.rig.json")
    report = check(repaired, name, sidecar=sidecar)
    assert report.verdict == "pass"
    world = read_gltf(it.download("Posed .glb")[1], "posed.glb").model.skeleton.world()
    for role in ("hips", "leftHand", "leftFoot"):
        assert world[report.roles[role].node, :3, 3] == pytest.approx(it.end(role), abs=1e-3)
    it.wait()


def corrects_a_role_by_tapping(it):
    it.press("Reset")
    it.drawn()
    corner = it["canvas"].bounding_box()
    x, y = centre(it.handle("leftHand")) - (corner["x"], corner["y"])
    it.press("Roles")
    tap = it["canvas"].tap if it.page.viewport_size["width"] < 600 else it["canvas"].click
    tap(position={"x": x, "y": y})
    assert it['[name="role"]'].input_value() == "leftHand"
    it['[name="role"]'].select_option("")
    it.press("Assign")
    it.wait_for_the_verdict()
    assert json.loads(it.download("Sidecar")[1])["roles"]["leftHand"] is None
    it.press("Undo")
    it.wait_for_the_verdict()
    assert json.loads(it.download("Sidecar")[1])["roles"]["leftHand"] == "Hand.L"


def keeps_its_work_through_sidecars(it):
    def in_use():
        roles = json.loads(it.download("Sidecar")[1])["roles"]
        return it[".verdict b"].inner_text(), it.sidecar(), roles["leftHand"], roles["leftToes"]

    it['[name="role"]'].select_option("")
    it.press("Assign")
    it.wait_for_the_verdict()
    it.pick({"héro.rig (1).json": b'{"roles": {"leftToes": null}}'})
    it.wait_for_the_verdict()
    assert in_use() == ("héro-repaired.glb", "Sidecar: héro.rig (1).json. 1 role corrected here.", None, None)
    before = in_use()
    it.pick({"bad.rig.json": b'{"roles": {"hips": "Nowhere"}}'})
    it.wait("failed")
    assert (it[".trouble"].inner_text().startswith("bad.rig.json"), in_use()) == (True, before)

    edited = json.loads(it.download("Sidecar")[1])
    edited["roles"]["leftHand"] = {"name": "Hand.L"}
    it.pick({"héro-repaired.rig.json": json.dumps(edited).encode()})
    it.wait_for_the_verdict()
    assert in_use() == ("héro-repaired.glb", "Sidecar: héro-repaired.rig.json.", {"name": "Hand.L"}, None)
    it.press("Remove the sidecar")
    it.wait()
    assert in_use() == ("héro-repaired.glb", "No sidecar given.", "Hand.L", "Toes.L")


def aims(it):
    it.press("Hold")
    level, before = it.end("aim"), picture(it.page, SCENE)
    it.drag("aim", (0, -40))
    assert it.end("aim")[1] > level[1] + 0.1
    assert it.handle("aim").get_attribute("data-status") == "reached"
    assert np.abs(picture(it.page, SCENE) - before).mean() > 0.2
    it.drag("aim", (220, 0))
    assert it.end("aim")[0] > 0.3 and it.end("aim")[2] > 0.6  # it has swung round the shoulder, past the viewer


def refuses_as_the_command_line_does(it):
    sample = triangle()
    stream = DracoPy.encode(np.eye(3, dtype="f4"), np.array([[0, 1, 2]]))
    draco = {"bufferView": sample.view(stream[:20]), "attributes": {"POSITION": 0}}
    sample.primitive["extensions"] = {"KHR_draco_mesh_compression": draco}
    del sample.json["accessors"][0]["bufferView"]
    assert not any("draco" in url for _, url in it.requests)
    kept = it[".verdict"].inner_text(), it.end("aim").tolist()
    for name, data in {"<b>cut.glb": COURIER[:999], "draco.glb": sample.glb()}.items():
        with pytest.raises(InputError) as error:
            check(data, name, decoders=DECODERS)
        it.drop(name, data)
        it.wait("failed")
        assert it[".trouble"].inner_text() == str(error.value)
        assert (it[".verdict"].inner_text(), it.end("aim").tolist()) == kept


def takes_a_missing_file_afterwards(it):
    document = json.loads(as_text(COURIER, "a.glb"))
    document["buffers"][0]["uri"] = "data/a.bin"
    it.pick({"a.gltf": json.dumps(document).encode(), "a.rig-2.json": b"{}"})
    it.wait("failed")
    it.pick({"a.bin": COURIER[-document["buffers"][0]["byteLength"] :]})
    it.wait()
    assert it[".verdict"].inner_text() == "a.gltf pass"
    assert it.sidecar() == "Sidecar: a.rig-2.json."
    it.press("Back to héro.glb")
    it.handle("hips").wait_for(state="attached")
    assert it[".verdict"].inner_text() == "héro-repaired.glb pass"


def locks(it, name):
    assert it.statuses("clip")["slide"] == "fail"
    it['[data-tools="clips"] [name="frame"]'].fill("0")
    it.drawn()
    before = picture(it.page, SCENE)
    it.press("Lock the feet")
    it.wait()
    it.drawn()
    assert it.statuses("clip")["slide"] == "pass"
    assert (picture(it.page, SCENE) != before).sum() > 100
    assert contacts(it.download("Locked file")[1], name).clips[0].mean_drift_m < 0.005
    it.press("Original")
    assert it.statuses("clip")["slide"] == "fail"
    it.press("Play")
    it.page.wait_for_function(f"document.querySelector('{SCENE} [data-tools=clips] [name=frame]').value > 0")
    it.press("Pause")


def edits_a_clip(it):
    """The locked clip is cut, slowed and mirrored, and stays locked."""
    assert "Lock the feet" in it['[data-finding="slide"] .cure'].inner_text()
    it[".edit-clip summary"].click()
    for name, value in {"first": "5", "last": "24", "source_fps": "15"}.items():
        it[f'[data-clip-edits] [name="{name}"]'].fill(value)
    it['[name="mirror"]'].check()
    it.press("Apply")
    it.wait()
    assert "frames 5–24" in it[".edit-clip .changes"].inner_text()
    it.assert_accessible()
    name, data = it.download(".glb")
    [clip] = contacts(data, name).clips
    assert (name, clip.frames, clip.fps) == ("walk-edited-locked.glb", 20, 15)
    assert clip.mean_drift_m < 0.005
    it.press("Undo edits")
    it.wait()
    assert it[".edit-clip .changes"].inner_text() == ""


def keeps_its_locks(it):
    clips = it['[name="clip"]']
    clips.select_option("again")
    it.wait()
    it.press("Lock the feet")
    it.wait()
    it.pick({"second.contacts (1).json": it.download("Contacts")[1]})
    it.wait()
    assert it["[data-companion=contacts] span"].inner_text() == "Contacts: second.contacts (1).json."
    clips.select_option("walk")
    it.wait()
    assert it.statuses("clip")["slide"] == "pass"
    written = contacts(it.download("Locked file")[1], "a.glb").clips
    assert [each.mean_drift_m < 0.005 for each in written] == [True, True]


def shows_the_findings_in_motion(it):
    def share(colour):
        it.drawn()
        pixels = np.asarray(Image.open(io.BytesIO(it["canvas"].screenshot())).convert("RGB"), dtype=int)
        return colour(*pixels.transpose(2, 0, 1)).mean()

    def pink(red, green, blue):
        return (red > 190) & (green < 50) & (blue > 100)

    def cool(red, _, blue):
        return blue > red + 45

    it.press("Skirt")
    it.wait()
    assert it.scene.get_attribute("data-verdict") == "pass"
    assert it["[data-in-motion]"].inner_text() == "in motion: clipping"
    assert share(pink) == 0
    it.press("Show clipping")
    frame = it['[data-tools="clipping"] [name="count"]'].inner_text()
    assert f"at frame {frame} of" in it['[data-finding="clipping"]'].inner_text()
    assert share(pink) > 0
    it['[data-tools="clipping"] [name="frame"]'].fill("0")
    assert share(pink) == 0
    plain = share(cool)
    it.press("Show cloth")
    assert share(cool) > plain + 0.05
    it.press("Fit colliders")
    it.press("Stop")
    it.wait()
    assert it[".verdict b"].inner_text() == "courier_skirted.glb"


@pytest.fixture(scope="module")
def desktop(long_visit):
    return Visitor(long_visit, 1280)


def test_a_file_is_checked_repaired_posed_and_downloaded_and_then_others_replace_it(desktop):
    it = desktop
    it.pick({"héro.glb": TOPPLED})  # before Python has started
    it.wait()
    assert it[".verdict"].inner_text() == "héro.glb fail: fixable"
    assert it.statuses() == statuses_of(check(TOPPLED, "a.glb", deep=True).findings)
    it.press("Repair")
    it.wait()
    assert it.scene.get_attribute("data-verdict") == "pass"
    poses_by_pointer_and_keys(it)
    downloads_what_it_shows(it)
    corrects_a_role_by_tapping(it)
    keeps_its_work_through_sidecars(it)
    aims(it)
    refuses_as_the_command_line_does(it)
    takes_a_missing_file_afterwards(it)
    it.pick({"first.glb": TOPPLED})
    it.pick({"second.glb": skating_twice()})  # while the first is being checked
    it.wait()
    assert it[".verdict"].inner_text() == "second.glb pass"
    assert it["[data-target]"].count() == 6
    it.press("Foot sliding")
    it.wait()
    locks(it, "a.glb")
    keeps_its_locks(it)
    it.assert_accessible()
    site = it.page.url.removesuffix("scene/")
    assert [
        (how, url) for how, url in it.requests if how != "GET" or not url.startswith((site, "blob:", "data:"))
    ] == []


def test_one_tap_puts_it_on_the_porch_where_it_walks_and_nothing_leaves_the_device(desktop):
    it, page = desktop, desktop.page
    it.pick({"my secret.glb": skirted_files()["courier_skirted.glb"]})
    page.wait_for_selector(f"{SCENE}[data-showing=pose]:not([data-check=working]) .verdict:has-text('secret')")
    said = []
    page.on("console", lambda message: said.append(message.text))
    it.press("Put it on the porch")  # the Threshold scene has not started
    page.wait_for_selector(f"{DOG}[data-dressed=person] output:has-text('my secret.glb is on the porch')")
    assert page.locator(f"{DOG} .stage").bounding_box()["y"] >= 0
    assert page.is_hidden(f"{DOG} [data-action=link]")
    body = page.locator(f"{DOG} [data-target=person_body]")
    stood, standing = limb_end(body), picture(page)
    drag(page, body, (40, 60))
    went = "([{dataset}, from]) => Math.hypot(...dataset.end.split(',').map((at, n) => at - from[n])) > 0.2"
    page.wait_for_function(went, arg=[body.element_handle(), stood], timeout=40_000)
    assert (np.abs(picture(page) - standing) > 20).mean() > 0.005  # the mesh went with its handle
    assert any(url.endswith("three/vrm.js") for _, url in it.requests)
    assert not any("Springs" in each for each in said)
    page.get_by_role("button", name="Original actors").click()
    page.wait_for_selector(f'{DOG}[data-dressed=""] [data-action=link]')
    assert [(how, url) for how, url in it.requests if how != "GET" or "secret" in url] == []


def test_compressed_files_give_the_desktops_findings(desktop, corpus):
    it = desktop
    for name in ("quaternius_astronaut_draco.glb", "valid_aian_f1_meshopt.glb"):
        data = (corpus / "characters" / name).read_bytes()
        it.pick({name: data})
        it.page.wait_for_selector(f".verdict b:text-is('{name}')")
        it.handle("hips").wait_for(state="attached")
        for finding in check(data, name, decoders=DECODERS).findings[:6]:
            on_a_page = finding.message.replace("`", "").replace("--height", "“Height in metres” below")
            assert on_a_page in it[f"[data-report=character] [data-finding={finding.id}]"].inner_text()
        assert "bones" not in it[".progress"].inner_text()


def test_an_fbx_fetches_its_parser_then_and_takes_its_textures_afterwards(desktop):
    it, structure = desktop, "[data-report=character] [data-finding=structure]"
    assert not any(url.endswith("/fbx.js") for _, url in it.requests)
    it.pick({"cut.fbx": Z_UP[:50_000]})
    it.page.wait_for_selector(f"{SCENE} .trouble:has-text('cut.fbx: the file is cut short')")
    it.drop("Hero.FBX", Z_UP)
    it.page.wait_for_selector(f"{SCENE} {structure}:has-text('skin.png')", state="attached")
    assert it[".verdict b"].inner_text() == "Hero.FBX"
    Image.new("RGB", (2, 2), "teal").save(png := io.BytesIO(), "PNG")
    it.pick({"skin.png": png.getvalue(), "face.png": png.getvalue()})
    message = next(
        each.message for each in check(WALKER, "a.fbx", decoders=DECODERS).findings if each.id == "structure"
    )
    it.page.wait_for_selector(f"{SCENE} {structure}:not(:has-text('skin.png'))", state="attached")
    assert message[:40] in it[structure].text_content()
    assert any(url.endswith("/fbx.js") for _, url in it.requests)


def takes_a_dropped_clip(it):
    walk = example_clips()["sliding_walk.bvh"]
    it.drop("walk.BVH", walk)
    it.page.wait_for_selector(f"{SCENE}[data-showing=motion] [data-save-with=one]:not([hidden])")
    it.wait()
    name, repaired = it.scene.locator(".verdict b").inner_text(), fix(TOPPLED, "a.glb").model_bytes
    assert it.statuses("motion") == statuses_of(retarget(walk, "walk.BVH", repaired, name).findings)
    before = picture(it.page, SCENE)
    it['[data-tools="motion"] [name="frame"]'].fill("15")
    it.drawn()
    assert np.abs(picture(it.page, SCENE) - before).mean() > 0.5
    it.assert_accessible()
    it['[name="rootMotion"]'].select_option("in_place")
    it.wait()
    assert "In-place speed" in it["[data-report=motion] .facts"].inner_text()
    name, data = it.download("With this clip")
    (clip,) = contacts(data, name).to_json()["clips"]
    assert (name, clip["name"], clip["in_place"]) == ("courier_toppled-repaired-walk.glb", "walk", True)
    it.drop("walk.BVH", skating_bvh())
    it.wait()


def test_on_a_phone_the_example_is_posed_a_link_brings_it_back_and_a_clip_is_locked(visit):
    it = Visitor(visit, 360)
    it.pick({"mine.rig.json": b"{}"})  # before its character, and before Python has started
    it.press("Toppled")
    it.page.wait_for_selector(f"{SCENE}[data-verdict=fixable]")
    assert it.sidecar() == "Sidecar: mine.rig.json."
    cures = " ".join(it[".cure"].all_inner_texts())
    assert "Press “Repair”" in cures
    assert "rigproof" not in cures
    it.wait_for_the_verdict()
    it["summary:has-text('how tall')"].click()
    it.press("Check")
    assert 0 <= it[".verdict"].bounding_box()["y"] < 700
    it.wait_for_the_verdict()
    it.press("Repair")
    it.wait()
    poses_by_pointer_and_keys(it)
    it.assert_accessible()
    hand = it.end("leftHand")
    it.press("Link to this pose")
    it.page.wait_for_url("**#scene=character&pose=*")
    link = it.page.url.partition("#")[2]
    takes_a_dropped_clip(it)
    it.press("Open the clip by itself")
    it.wait()
    assert it["[data-action=join]"].inner_text() == "Put walk.BVH on courier_toppled.glb"
    assert it.statuses("clip") == statuses_of(contacts(skating_bvh(), "a.bvh").findings)
    locks(it, "a.bvh")
    edits_a_clip(it)
    it.page.evaluate("(link) => { location.hash = 'character'; location.hash = link; }", link)
    it.handle("leftHand").wait_for()
    it.wait()
    assert it.end("leftHand") == pytest.approx(hand, abs=1e-3)
    survives_a_lost_context(it.page, SCENE)
    shows_the_findings_in_motion(it)

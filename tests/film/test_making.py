import json
import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import av
import numpy as np
import pytest
from PIL import Image

from rigproof.draw.framing import shots_of
from rigproof.errors import InputError, SetupError
from rigproof.examples import FOLDER
from rigproof.film import make_film
from rigproof.film.decoding import pictures
from rigproof.film.proofs import readback
from rigproof.film.proofs.onsets import measure_onset, search_of
from rigproof.film.proofs.regions import regions_of
from rigproof.film.stills import image_of, stills
from rigproof.perform.recording import record
from rigproof.perform.validation import read_score
from support.paths import MANUAL
from support.scores.small_films import BLINK, STROLL, filmed, score_of, wav_of

CUT = [{}, {"at": 2.55, "position": [0.5, 0.7, 2.6]}]


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def stroll(tmp_path_factory):
    folder, calls = tmp_path_factory.mktemp("a film é"), []
    return folder, filmed(score_of(STROLL, cameras=CUT), folder, progress=lambda *call: calls.append(call)), calls


def test_the_report_lists_exactly_what_was_written(stroll):
    folder, report, progress = stroll
    assert {file.path for file in report.files} == contents(folder).keys()
    assert all(file.title != file.path for file in report.files)
    assert (report.frames, report.width, report.height, report.captioned) == (144, 480, 270, True)
    assert progress == sorted(progress) and (progress[0], progress[-1]) == ((0, 144), (144, 144))
    written = json.loads((folder / "data/assertions.json").read_text())["findings"]
    assert written == [finding.to_json() for finding in report.findings]


def test_the_film_plays_and_seeks_anywhere(stroll):
    data = (stroll[0] / "film.mp4").read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")
    with av.open(str(stroll[0] / "film.mp4")) as film:
        video, audio = film.streams.video[0], film.streams.audio[0]
        codec = video.codec_context
        assert (codec.name, codec.pix_fmt, video.average_rate, audio.codec_context.name) == (
            "h264",
            "yuv420p",
            24,
            "aac",
        )
        assert (codec.colorspace, codec.color_primaries, codec.color_trc, codec.color_range) == (1, 1, 1, 1)
        assert float(audio.duration * audio.time_base) == pytest.approx(6, abs=0.03)
        frames = [(frame.time, frame.key_frame) for frame in film.decode(video)]
    assert [time for time, _ in frames] == pytest.approx(np.arange(144) / 24)
    assert np.diff(np.flatnonzero([key for _, key in frames])).max() == 10


def test_each_frame_is_its_own_still_across_segments_and_the_cut(stroll):
    frames = [49, 50, 60, 61, 62]
    drawn = np.array(stills(record(score_of(STROLL, cameras=CUT)), frames), dtype=float)
    for number, frame in enumerate(frames):
        [(_, planes)] = pictures((stroll[0] / "film.mp4").read_bytes(), range(frame, frame + 1), 24)
        errors = np.abs(drawn - np.array(image_of(planes))).mean(axis=(1, 2, 3))
        assert errors.argmin() == number and errors.min() < 2


def test_the_trace_sets_each_label_beside_its_onset(stroll):
    trace = json.loads((stroll[0] / "data/trace.json").read_text())
    assert [cue["label"] for cue in trace["cues"]] == [cue["label"] for cue in STROLL["cues"]]
    assert all(cue["onset_s"] == pytest.approx(cue["at_s"], abs=0.25) for cue in trace["cues"])
    assert [(shot["first_frame"], shot["last_frame"]) for shot in trace["shots"]] == [(0, 60), (61, 143)]


@pytest.mark.slow
def test_three_processes_write_the_same_bytes_as_one_thread(stroll, tmp_path):
    with ProcessPoolExecutor(3, multiprocessing.get_context("spawn")) as pool:
        make_film(score_of(STROLL, cameras=CUT), tmp_path, executor=pool)
    first, second = contents(stroll[0]), contents(tmp_path)
    assert [name for name in first if first[name] != second[name]] == []


def test_a_draft_of_some_frames_skips_what_it_cannot_prove_and_clears_stale_charts(tmp_path):
    (tmp_path / "spectrogram.png").write_bytes(b"of another film")
    report = filmed(score_of(STROLL, picture={}), tmp_path, draft=True, frames=range(100, 1000))
    assert (report.first_frame, report.frames, report.width, report.height) == (100, 44, 480, 270)
    assert len(list(pictures((tmp_path / "film.mp4").read_bytes(), range(1000), 24))) == 44
    skipped = {finding.id for finding in report.findings if finding.status == "skipped"}
    assert skipped >= {"onset", "head_low", "sound_sync", "sound_peak"}
    assert {file.path for file in report.files} == contents(tmp_path).keys()
    assert "00:00:00.000 -->" in (tmp_path / "captions.vtt").read_text()


@pytest.mark.parametrize("frames", [range(12, 20), range(5, 5), range(-1, 4), range(0, 8, 2)])
def test_frames_outside_the_film_are_refused(tmp_path, frames):
    with pytest.raises(InputError, match=r"dog\.json: frames .* within 0:12"):
        filmed(score_of(BLINK), tmp_path, frames=frames, file="dog.json")


def test_the_shortest_film_with_awkward_names_is_made(tmp_path):
    name = r"$\x{$ <b> 犬"
    cue = {"at": 0.1, "actor": "dog", "label": name, "shows": "head_turns", "head_low_until": 0.11}
    voice = {"at": 0, "text": name, "wav": "a.wav"}
    score = score_of(BLINK, seconds=0.1, title=name, cues=[cue], voices=[voice])
    report = filmed(score, tmp_path, fetch=lambda _: wav_of(np.zeros(100)))
    assert report.frames == 2
    assert Image.open(tmp_path / "contact_timeline.png").width == 1600


def test_the_manuals_example_is_a_film_that_passes(tmp_path):
    page = (MANUAL / "film.md").read_text()
    example = json.loads(page.split("```json\n")[1].split("```")[0])
    small = example["picture"] | {"width": 480, "height": 270}
    findings = filmed(score_of(example, picture=small), tmp_path).findings
    assert [finding for finding in findings if finding.status != "pass"] == []


def test_a_failure_leaves_the_folder_as_it_was(tmp_path, monkeypatch):
    (tmp_path / "film.mp4").write_bytes(b"the last film")
    monkeypatch.setattr(readback, "poster", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        filmed(score_of(BLINK), tmp_path, draft=True)
    assert contents(tmp_path) == {"film.mp4": b"the last film"}


def test_a_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "taken").write_bytes(b"")
    with pytest.raises(SetupError, match=r"Cannot write to .*taken"):
        filmed(score_of(BLINK), tmp_path / "taken")


def test_threshold_passes_its_proofs_and_would_fail_them_half_a_second_late(example_site):
    score = read_score((FOLDER / "threshold.json").read_bytes(), "threshold.json")
    folder = example_site / "films" / "threshold"
    findings = json.loads((folder / "data/assertions.json").read_bytes())["findings"]
    assert {finding["status"] for finding in findings} == {"pass"}
    assert (folder / "poster.jpg").stat().st_size < 80_000
    performance = record(score)
    for cue in score.cues:
        search = search_of(cue, 24, 768)
        film = (folder / "film.mp4").read_bytes()
        early = pictures(film, range(max(search.start - 12, 0), search.stop - 12), 24, luma_only=True)
        regions = regions_of(performance, shots_of(performance), cue.actor, search)
        late = ((frame + 12, luma) for frame, luma in early)
        assert measure_onset(cue, regions, late).finding().status == "fail", cue.label


def test_a_film_shows_each_frames_state_once_and_hands_over_what_it_performed(tmp_path):
    score, watched = score_of(BLINK, choices=[{"do": "sit"}]), []
    performance = filmed(score, tmp_path, draft=True, watch=lambda *each: watched.append(each)).performance
    seen, goals = zip(*watched, strict=True)
    assert [goals[frame]["dog"].posture for frame in (0, -1)] == ["stand", "sit"]
    hips = performance.scene.players["dog"].roles["hips"]
    assert np.array_equal([state.actors["dog"].root for state in seen], performance.clip.translations[:, hips])
    assert all(state.scene is performance.scene for state in seen)

"""A film's cost against x264 alone, and how it grows with length. Run by hand, on two otherwise idle cores:

python tests/benchmarks/film_speed.py speed [ROUNDS [PERSON DOG]]
python tests/benchmarks/film_speed.py growth [LAPS [PERSON DOG]]
python tests/benchmarks/film_speed.py camera

PERSON and DOG are self-contained character files, to be cast in those parts.
"""

import io
import json
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from fractions import Fraction
from pathlib import Path

from rigproof.workers import limit_blas_threads, worker_pool

limit_blas_threads()

LAP_S = 8
HEIGHTS_M = {"person": 1.7, "dog": 0.62}  # of the cast, so that they fit the set as the built-in bodies do


def read(path):
    from rigproof.perform.validation import read_score

    return read_score(Path(path).read_bytes(), Path(path).name)


def beside(path):
    return {file.name: file.read_bytes() for file in Path(path).parent.iterdir()}.__getitem__


def written(score, folder, models):
    """The path of the score, with these models beside it and cast in it."""
    for actor, model in zip(("person", "dog"), models, strict=False):
        score["actors"][actor] |= {"model": Path(shutil.copy(model, folder)).name, "height": HEIGHTS_M[actor]}
    Path(folder, "score.json").write_text(json.dumps(score))
    return str(Path(folder, "score.json"))


def film(path):
    """In a process of its own, so that starting the workers and every import are counted."""
    start = time.perf_counter()
    from rigproof.film import make_film

    with tempfile.TemporaryDirectory() as folder, worker_pool() as pool:
        make_film(read(path), Path(folder), executor=pool, fetch=beside(path))
    own, worker = (resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    cpu_s = sum(own[:2]) + sum(worker[:2])
    memory = {"main_mb": own.ru_maxrss / 1024, "worker_mb": worker.ru_maxrss / 1024}
    print(json.dumps({"seconds": time.perf_counter() - start, "cpu_s": cpu_s} | memory))


def run_film(path):
    return json.loads(
        subprocess.run([sys.executable, __file__, "film", path], check=True, stdout=subprocess.PIPE).stdout
    )


def run_perform(path):
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        done = subprocess.run([sys.executable, "-m", "rigproof", "perform", path, "-o", folder], capture_output=True)
        assert done.returncode in (0, 1), done.stderr
        return time.perf_counter() - start


def frames_of(path):
    """What the film's encoder is given."""
    import av

    from rigproof.decoders import DECODERS
    from rigproof.draw.framing import shots_of
    from rigproof.film.segments import pictures_of, segments_of
    from rigproof.jobs.score_files import load_files
    from rigproof.perform.recording import record

    score = load_files(read(path), beside(path), DECODERS)
    performance = record(score)
    segments = segments_of(performance, shots_of(performance), range(score.frames), draft=False)
    return [
        av.VideoFrame.from_numpy_buffer(planes, "yuv420p") for segment in segments for planes in pictures_of(segment)
    ]


def run_x264(frames, fps):
    """With its own threads, from frames that are already in memory and in its colour space."""
    import av

    start, cpu = time.perf_counter(), time.process_time()
    with av.open(io.BytesIO(), "w", format="mp4") as container:
        stream = container.add_stream("libx264", fps, options={"preset": "medium", "crf": "20"})
        stream.width, stream.height, stream.thread_type = frames[0].width, frames[0].height, "AUTO"
        for number, frame in enumerate(frames):
            frame.pts, frame.time_base = number, Fraction(1, fps)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return time.perf_counter() - start, time.process_time() - cpu


def speed(rounds=3, *models):
    from rigproof.examples import FOLDER

    with tempfile.TemporaryDirectory() as folder:
        path = written(json.loads((FOLDER / "threshold.json").read_bytes()), folder, models)
        whole, perform = ratios_of(path, rounds)
    targets = ("3x", "none") if models else ("2x", "0.15x")
    print(f"median: film {whole:.2f}x (target {targets[0]}), perform {perform:.3f}x (target {targets[1]})")


def ratios_of(path, rounds):
    score, ratios = read(path), []
    frames = frames_of(path)
    for _ in range(int(rounds)):
        (alone, alone_cpu), whole, perform = run_x264(frames, score.fps), run_film(path), run_perform(path)
        ratios.append((whole["seconds"] / alone, perform / alone))
        print(
            f"x264 {alone:.1f} s ({alone_cpu:.1f} s of CPU)"
            f"   film {whole['seconds']:.1f} s ({whole['cpu_s']:.1f} s of CPU)   perform {perform:.2f} s"
        )
    return [statistics.median(column) for column in zip(*ratios, strict=True)]


def laps(count):
    """A dog and a person who cross the stage and come back, with a call and two cues on every lap."""
    choices, voices, cues = [], [], []
    for lap in range(count):
        at, x = lap * LAP_S + 1.0, 1.5 if lap % 2 else -1.5
        for who, z in (("dog", 0.6), ("person", -0.6)):
            choices.append({"at": at, "who": who, "do": "walk", "to": [-x, z], "until": at + 4})
            choices.append({"at": at + 4.3, "who": who, "do": "turn", "to": "+x" if x > 0 else "-x"})
        voices.append({"at": at, "actor": "person", "text": "Come on!", "tone": "call"})
        cues += [{"at": at, "actor": who, "label": "sets off", "shows": "body_travels"} for who in ("dog", "person")]
    actors = {"dog": {"body": "dog", "position": [-1.5, 0.6]}, "person": {"body": "person", "position": [-1.5, -0.6]}}
    return {"seconds": count * LAP_S, "actors": actors, "choices": choices, "voices": voices, "cues": cues}


def growth(count=4, *models):
    runs = []
    with tempfile.TemporaryDirectory() as folder:
        for length in (int(count), 10 * int(count)):
            runs.append(run := run_film(written(laps(length), folder, models)))
            print(
                f"{length * LAP_S} s of film: {run['seconds']:.1f} s ({run['cpu_s']:.1f} s of CPU),"
                f" {run['main_mb']:.0f} MB and {run['worker_mb']:.0f} MB a worker"
            )
    short, long = runs
    memory = (long["main_mb"] + 2 * long["worker_mb"]) / (short["main_mb"] + 2 * short["worker_mb"])
    print(f"time {long['seconds'] / short['seconds']:.1f}x (target 11x), memory {memory:.2f}x (target 2x)")


def camera():
    """The CPU time of drawing and encoding a frame of two who walk: the least of three rounds."""
    from rigproof.draw.framing import shots_of
    from rigproof.film.segments import render_segment, segments_of
    from rigproof.perform.recording import record
    from rigproof.perform.validation import read_score

    def segment_through(camera):
        performance = record(read_score(json.dumps(laps(1) | {"cameras": [camera]}).encode(), "score.json"))
        return next(segments_of(performance, shots_of(performance), range(48, 72), draft=False))

    def seconds(segment):
        start = time.process_time()
        render_segment(segment)
        return (time.process_time() - start) / segment.clip.frames

    segments = [segment_through(each) for each in ({"follow": "person"}, {})]
    moving, still = map(min, zip(*([seconds(each) for each in segments] for _ in range(3)), strict=True))
    print(f"following {moving * 1000:.0f} ms a frame, still {still * 1000:.0f} ms: {moving / still:.1f}x")


if __name__ == "__main__":
    command, *arguments = sys.argv[1:] or ["speed"]
    {"speed": speed, "growth": growth, "camera": camera, "film": film}[command](*arguments)

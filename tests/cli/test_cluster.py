"""`--cluster`, against a Dask scheduler and workers that these tests start on loopback."""

import os
import socket
import subprocess
import sys

import pytest
from distributed import LocalCluster
from distributed.diagnostics.plugin import SchedulerPlugin

from rigproof import workers
from rigproof.errors import SetupError
from support.clips.retarget_project import WALK, courier, library, write_tree
from support.command_line import contents, in_process
from support.gltf.gltf_samples import Sample

pytestmark = pytest.mark.slow

LOOPBACK = "127.0.0.1"


class Saboteur(SchedulerPlugin):
    """Once `countdown` more tasks have been handed out, it kills the worker that was given the last."""

    def __init__(self, scheduler, processes):
        self.scheduler, self.processes, self.countdown, self.victim, self.takers = scheduler, processes, -1, None, []

    def transition(self, key, start, finish, *_, **__):
        if finish == "processing" and key.startswith("_call"):
            name, self.countdown = self.scheduler.tasks[key].processing_on.name, self.countdown - 1
            if self.countdown == 0:
                self.victim = key
                self.processes[name].kill()
            self.takers += [name] * (key == self.victim)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Its workers run in an empty folder, where none of a command's relative paths leads anywhere."""
    private, quiet = f"{LOOPBACK}:0", subprocess.DEVNULL
    options = {"host": LOOPBACK, "dashboard_address": private, "scheduler_kwargs": {"dashboard": False}}
    with LocalCluster(n_workers=0, **options) as local:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", local.scheduler_address, "--host", LOOPBACK]
        command += ["--nthreads", "1", "--no-nanny", "--no-dashboard", "--dashboard-address", private, "--name"]
        elsewhere = tmp_path_factory.mktemp("elsewhere")
        processes = {name: subprocess.Popen([*command, name], cwd=elsewhere, stderr=quiet) for name in ("a", "b")}
        try:
            local.wait_for_workers(2, timeout=120)
            local.scheduler.add_plugin(saboteur := Saboteur(local.scheduler, processes))
            yield local.scheduler_address, saboteur
        finally:
            for process in processes.values():
                process.kill()
                process.wait()


def write_project(root):
    external = Sample(courier())
    files = {"cast/a.gltf": external.gltf("a.bin"), "cast/a.bin": bytes(external.data), "clips/walk.bvh": WALK}
    return write_tree(root, files | {"clips/walk.contacts.json": '{"loop": false}'})


def test_the_bytes_equal_a_local_runs_though_a_worker_is_killed(cluster, tmp_path):
    address, saboteur = cluster
    write_tree(write_project(tmp_path), {f"cast/{name}.glb": courier() for name in "bc"})
    write_tree(tmp_path, {"clips/set.glb": library("Idle", "Run"), "cast/broken.glb": b"glTF"})
    arguments = ("retarget", "clips", "--onto", "cast", "--json", "-o")
    here = in_process(*arguments, "here", cwd=tmp_path)
    saboteur.countdown = 5  # after the empty task and the two files of clips, the second character
    there = in_process(*arguments, "there", "--cluster", address, cwd=tmp_path)
    assert sorted(saboteur.takers) == ["a", "b"]
    assert len(contents(tmp_path / "here")) == 3
    assert contents(tmp_path / "there") == contents(tmp_path / "here")
    assert (there.returncode, there.stderr) == (2, here.stderr)
    assert there.stdout.replace('"there/', '"here/') == here.stdout


@pytest.mark.build
def test_a_site_from_the_cluster_equals_a_local_one(cluster, tmp_path):
    write_tree(write_project(tmp_path), {"rigproof.toml": '[[retarget]]\nmotion = "clips"\nonto = "cast"'})
    for folder, options in (("here", ()), ("there", ("--cluster", cluster[0]))):
        done = in_process("build", "cast", "clips", "-o", folder, *options, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
    here, there = contents(tmp_path / "here"), contents(tmp_path / "there")
    assert "retargets/a/animated.glb" in here
    assert [name for name in here | there if here.get(name) != there.get(name)] == []


def test_a_worker_whose_code_differs_is_refused(cluster):
    with pytest.raises(SetupError, match="whose results would differ"), workers.cluster_pool(cluster[0], os.getpid):
        pass


@pytest.mark.parametrize("command", ["retarget clips --onto cast -o out", "build clips -o out"])
def test_an_address_where_nothing_answers_is_one_message(tmp_path, monkeypatch, command):
    monkeypatch.setattr(workers, "CONNECT_S", 0.2)
    with socket.socket() as deaf:
        deaf.bind((LOOPBACK, 0))
        address = f"tcp://{LOOPBACK}:{deaf.getsockname()[1]}"
        done = in_process(*command.split(), "--cluster", address, cwd=write_project(tmp_path))
    assert (done.returncode, done.stderr.count("\n"), (tmp_path / "out").exists()) == (2, 1, False)
    assert f"No Dask scheduler answers at {address}." in done.stderr

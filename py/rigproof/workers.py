"""The one executor that parallel work goes through: this machine's processes, or a Dask cluster's.

A task takes and returns bytes and plain data, and touches no file of the user's. multiprocessing and Dask are imported
late, since every command loads this.
"""

import hashlib
import logging
import os
import signal
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, InvalidStateError
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from typing import Any, ParamSpec, TypeVar
from weakref import WeakValueDictionary

from rigproof.errors import InputError, SetupError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

MAX_WORKERS = 16  # each holds NumPy, an encoder and a few frames
CONNECT_S = 10.0
FIRST_WORKER_S = 60.0  # a cluster that was started a moment ago may have none yet
SHARED_BYTES = 2**16  # a larger argument is sent once, however many tasks take it

_GONE = "has stopped answering. Start it again, and repeat the command."
_SAME_INSTALLATION = "Install this same Rigproof, with the same libraries, on the scheduler and on every worker."
_THREAD_LIMITS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def limit_blas_threads() -> None:
    """Our arrays are small and our parallel work is in processes, which BLAS threads would fight for the cores.

    It holds for a NumPy that is imported afterwards, here or in a worker.
    """
    for name in _THREAD_LIMITS:
        os.environ.setdefault(name, "1")


@contextmanager
def worker_pool() -> Iterator[Executor]:
    """Processes start when first needed. They are spawned, since a fork is not safe beside the encoder's threads."""
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    limit_blas_threads()
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    pool = ProcessPoolExecutor(min(cores, MAX_WORKERS), multiprocessing.get_context("spawn"), _follow_parent)
    try:
        yield pool
    except BrokenExecutor as error:
        raise SetupError("A worker process died, perhaps for lack of memory. Try again with fewer files.") from error
    except KeyboardInterrupt:
        for worker in multiprocessing.active_children():  # or the user waits for seconds of film that nobody wants
            worker.terminate()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


class InProcess(Executor):
    """Does each task at once, for work that is too small to repay starting a process."""

    def submit(
        self, fn: Callable[Arguments, Result], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Future[Result]:
        future = Future[Result]()
        try:
            future.set_result(fn(*args, **kwargs))
        except InputError as error:
            future.set_exception(error)
        return future


def run_ahead(executor: Executor, starts: Iterable[Callable[[], Future[Result]]]) -> Iterator[Future[Result]]:
    """Each start reads a task's files and submits it. Only enough are started to keep the workers busy, so that a
    roster is never in memory whole. An InputError of a start is raised by its future.
    """

    def started(start: Callable[[], Future[Result]]) -> Future[Result]:
        attempt = InProcess().submit(start)
        return attempt if attempt.exception() else attempt.result()  # type: ignore[return-value]

    def in_order() -> Iterator[Future[Result]]:
        while running:
            yield running.popleft()
            running.extend(islice(waiting, 1))

    waiting = map(started, starts)
    running = deque(islice(waiting, 2 * getattr(executor, "threads", MAX_WORKERS)))
    return in_order()


def _follow_parent() -> None:
    """Ctrl+C is the parent's to handle, and a worker whose parent was killed must not wait for ever."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


@contextmanager
def cluster_pool(address: str, stamp: Callable[[], str]) -> Iterator[Executor]:
    """`address` is the scheduler's. `stamp` gives a digest of the code, and a worker whose own differs is refused.

    Dask does again the tasks of a worker that dies.
    """
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="distributed")  # advice on large arguments, for Dask's programmers
        client = _connected(address)
        try:
            executor = _Cluster(client, stamp, _threads(client, address))
            _require_rigproof(executor, address)
            yield executor
        except BrokenExecutor as error:
            raise SetupError(f"The cluster at {address} {error}") from error
        finally:
            client.close()


def _connected(address: str) -> Any:
    if not address.strip():  # as from a variable that is not set; Dask would try an address of its own
        raise SetupError("--cluster is empty. Give the address that `dask scheduler` prints, or leave it out.")
    try:
        import distributed
    except ImportError:
        raise SetupError('--cluster needs Dask. Install Rigproof with its extra: "rigproof[cluster]".') from None
    for name in ("distributed", "distributed.client"):  # they log a traceback for what we report in a line
        logging.getLogger(name).setLevel(logging.CRITICAL)
    connect: Any = distributed.Client
    try:
        return connect(address, timeout=CONNECT_S, set_as_default=False)
    except (OSError, ValueError, RuntimeError, TypeError):
        cure = "Give the address that `dask scheduler` prints, such as tcp://HOST:8786, or leave out --cluster."
        raise SetupError(f"No Dask scheduler answers at {address}. {cure}") from None


def _threads(client: Any, address: str) -> int:
    try:
        client.wait_for_workers(1, timeout=FIRST_WORKER_S)
    except TimeoutError:
        raise SetupError(f"The cluster at {address} has no worker. Start one with `dask worker {address}`.") from None
    return int(sum(client.nthreads().values()))


def _require_rigproof(executor: Executor, address: str) -> None:
    """An empty task, so that a cluster that cannot run ours is refused before any file is read."""
    try:
        executor.submit(int).result()
    except BrokenExecutor:
        raise
    except Exception as error:  # whatever unpickling raises where the package is missing
        raise SetupError(f"The cluster at {address} cannot run Rigproof. {_SAME_INSTALLATION}") from error


class _Cluster(Executor):
    def __init__(self, client: Any, stamp: Callable[[], str], threads: int) -> None:
        self._client, self._call, self.threads = client, partial(_call, stamp, stamp()), threads
        self._shared = WeakValueDictionary[bytes, Any]()

    def submit(
        self, fn: Callable[Arguments, Result], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Future[Result]:
        if self._client.status != "running":
            raise BrokenExecutor(_GONE)
        arguments, future = [*map(self._sent, args)], Future[Result]()
        task = self._client.submit(self._call, partial(fn, **kwargs), *arguments, pure=False)
        task.add_done_callback(partial(_settle, future, arguments))
        return future

    def _sent(self, argument: object) -> Any:
        """Large bytes become a task of their own, which unlike scattered data survives the death of its worker.

        Anything else is wrapped, or Dask would search it for tasks and rebuild it.
        """
        if not isinstance(argument, bytes) or len(argument) < SHARED_BYTES:
            return _Argument(argument)
        key = hashlib.sha256(argument).digest()
        if (task := self._shared.get(key)) is None:
            task = self._shared[key] = self._client.submit(_Argument, argument, pure=False)
        return task


class _Argument:
    def __init__(self, value: object) -> None:
        self.value = value


def _call(stamp: Callable[[], str], expected: str, fn: Callable[..., Result], *arguments: _Argument) -> Result:
    """Each task checks the code, since a worker may join at any time."""
    if stamp() != expected:
        raise BrokenExecutor(f"has a worker whose results would differ from this machine's. {_SAME_INSTALLATION}")
    return fn(*(each.value for each in arguments))


def _settle(future: Future[Any], _shared_until_now: object, task: Any) -> None:
    from distributed import KilledWorker

    with suppress(InvalidStateError):  # the caller has cancelled it
        try:
            future.set_result(task.result())
        except KilledWorker:
            future.set_exception(BrokenExecutor("lost each worker that took one task. Give its workers more memory."))
        except CancelledError:
            future.set_exception(BrokenExecutor(_GONE))
        except BaseException as error:
            future.set_exception(error)

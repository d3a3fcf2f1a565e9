"""The one executor that parallel work goes through. multiprocessing is imported late: every command loads this."""

import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor
from contextlib import contextmanager

from rigproof.errors import SetupError

MAX_WORKERS = 16  # each holds NumPy, an encoder and a few frames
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


def _follow_parent() -> None:
    """Ctrl+C is the parent's to handle, and a worker whose parent was killed must not wait for ever."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)

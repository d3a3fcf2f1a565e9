"""A rebuild with nothing changed, against the first build: python tests/benchmarks/rebuild_speed.py [INPUT...]"""

import subprocess
import sys
import tempfile
import time

from rigproof.publish.runtime import ensure_runtime


def seconds_to_build(site):
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "rigproof", "build", *sys.argv[1:], "-o", site], check=True, capture_output=True
    )
    return time.perf_counter() - start


if __name__ == "__main__":
    ensure_runtime(print)
    with tempfile.TemporaryDirectory() as folder:
        first, second = (seconds_to_build(f"{folder}/site") for _ in range(2))
    print(f"first {first:.1f} s, again {second:.2f} s: {second / first:.3f}x (target 0.2x)")

"""Times every command, DIF method and workflow stage, beside its peers. See docs/performance.md.

./run python benchmarks/run.py [SUITE ...]

The suites are peers, calibration, lordif, mml, shapes, methods, commands, stages, million and study.
"""

import os

os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", RAYON_NUM_THREADS="1")

import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from calibrations import calibration
from calls import methods, shapes
from processes import commands, million, stages
from screenings import lordif, mml
from side_by_side import against_peers, study
from timing import process


def main() -> None:
    warnings.simplefilter("ignore")  # the peers warn of sparse items
    suites = {
        "peers": against_peers,
        **{
            suite.__name__: suite
            for suite in (calibration, lordif, mml, shapes, methods, commands, stages, million, study)
        },
    }
    if unknown := set(sys.argv[1:]) - set(suites):
        sys.exit(f"No such suite: {', '.join(unknown)}. The suites are {', '.join(suites)}.")
    print("what,size,cpu_seconds,peak_mb,peer,peer_cpu_seconds,ratio")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(os.environ.get("CATDIF_BENCHMARK_FOLDER", scratch))  # set it to keep the results
        process(["catdif", "compile"], folder)
        for name in sys.argv[1:] or suites:
            for timing in suites[name](folder):
                row = pd.DataFrame([(*timing, (timing.peer_seconds or np.nan) / timing.seconds)])
                print(row.to_csv(header=False, index=False, float_format="%.4g"), end="", flush=True)


if __name__ == "__main__":
    main()

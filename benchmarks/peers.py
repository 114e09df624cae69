"""Other programs doing the same work. They are installed apart from catdif's environment."""

import os
import subprocess
import sys
import time
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from timing import call

from catdif.data.pool import Pool

FOLDER = Path(os.environ.get("CATDIF_PEERS", Path(sys.prefix).parent / "peers"))
RSCRIPT, SCRIPT = FOLDER / "bin/Rscript", Path(__file__).with_suffix(".R")


def install_r() -> None:
    """An R with the peers that conda-forge has, unless there is one already. irtQ, lordif and regDIF are not there."""
    if not RSCRIPT.exists():
        packages = ["r-base=4.4", "r-glmmtmb", "r-mirtcat"]  # mirtCAT has no build for R 4.5
        subprocess.run(
            ["conda", "create", "-qy", "-p", FOLDER, "--override-channels", "-c", "conda-forge", *packages],
            check=True,
            stdout=sys.stderr,
        )


@cache
def has(package: str) -> bool:
    """Whether the peers' R has this package. If not, says that its rows are skipped."""
    loads = subprocess.run([RSCRIPT, "-e", f"library({package})"], capture_output=True).returncode == 0
    if not loads:
        print(f"Skipping the rows of {package}: install it in the R at {FOLDER} (CATDIF_PEERS).", file=sys.stderr)
    return loads


def install_python() -> None:
    if not (FOLDER / "python/catsim").exists():
        packages = ["mirt==1.2.0", "catsim==0.21.0", "numexpr", "json_tricks", "scikit-learn", "joblib", "narwhals"]
        subprocess.run(
            [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", FOLDER / "python", *packages],
            check=True,
            stdout=sys.stderr,
        )
    sys.path.append(str(FOLDER / "python"))


def in_r(peer: str, rows: pd.DataFrame, folder: Path, *more: str | Path) -> float:
    """The CPU seconds of one of the calls in peers.R."""
    rows.to_csv(folder / "peer.csv", index=False)
    rscript = "Rscript" if peer in ("glmer", "glm") else RSCRIPT
    return float(subprocess.check_output([rscript, SCRIPT, peer, folder / "peer.csv", *more]).split()[-1])


def mirt_cat(pool: Pool, theta: np.ndarray, length: int) -> float:
    """PyPI mirt's batch path: maximum information and EAP."""
    from mirt.cat import CATEngine
    from mirt.models import ThreeParameterLogistic

    model = ThreeParameterLogistic(n_items=len(pool))
    model.set_parameters(discrimination=pool.items.slope, difficulty=pool.items.location, guessing=pool.items.guessing)
    model._is_fitted = True
    engine = CATEngine(
        model,
        item_selection="MFI",
        scoring_method="EAP",
        max_items=length,
        min_items=length,
        seed=1,
    )
    return call(lambda: engine.run_batch_simulation(theta), repeats=1)


def catsim_cat(pool: Pool, theta: np.ndarray, length: int) -> float:
    """Maximum information and MLE."""
    from catsim.estimation import NumericalSearchEstimator
    from catsim.initialization import FixedPointInitializer
    from catsim.item_bank import ItemBank
    from catsim.selection import MaxInfoSelector
    from catsim.simulation import Simulator
    from catsim.stopping import TestLengthStopper

    bank = ItemBank(np.column_stack([pool.items.slope, pool.items.location, pool.items.guessing, np.ones(len(pool))]))
    parts = FixedPointInitializer(0), MaxInfoSelector(), NumericalSearchEstimator(), TestLengthStopper(max_items=length)
    start = time.process_time()
    with redirect_stdout(sys.stderr):
        Simulator(bank, theta).simulate(*parts)
    return time.process_time() - start


def statsmodels_s1(rows: pd.DataFrame) -> float:
    import statsmodels.api as sm

    designs = [
        (
            item["response"].to_numpy(),
            np.column_stack([np.ones(len(item)), item["g"], item["theta_K"], item["g"] * item["theta_K"]]),
        )
        for _, item in rows.groupby("item")
    ]
    return call(lambda: [sm.GLM(y, x, sm.families.Binomial()).fit().bse for y, x in designs], repeats=1)

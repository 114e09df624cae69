import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pandas as pd
import yaml
from click.testing import CliRunner

from catdif.calibration.fitting import blank_pool, fit_pool
from catdif.calibration.pools import TOLERANCE, completed
from catdif.cli.main import main
from catdif.data.pool import Pool
from catdif.dif.registry import method_named
from catdif.io.pools.reading import read_pool
from catdif.io.responses.reading import read_responses
from catdif.io.settings import PoolFormat
from catdif.montecarlo.analysis import dif_data
from catdif.montecarlo.inputs import pool_of
from catdif.montecarlo.keys import CONDITION_DEFAULTS
from catdif.montecarlo.simulator import Simulator

ROOT = Path(__file__).parents[1]
DATA = ROOT / "tests" / "data"
TINY = {
    "name": "tiny",
    "replications": 2,
    "replications_per_job": 2,
    "examinees": 300,
    "length": 8,
    "methods": ["m6", "s1"],
    "audit_items": 3,
    "factors": {"dif_share": [0, 0.2]},
}
TABLES = "results/tiny/native/tables/table4.csv"
STUDY = [sys.executable, "-c", "from catdif.cli.main import main; main()", "study"]


def simulated_with_truth(pool=None, replication=1, **settings):
    """A study's log as its methods get it, and the `Simulation`. `pool` is a Pool, or what the setting takes."""
    settings = CONDITION_DEFAULTS | settings
    if not isinstance(pool, Pool):
        pool = pool_of(settings | ({} if pool is None else {"pool": pool}))
    run = Simulator(settings, pool).run(seed=11, replication=replication)
    return dif_data(run.log.numbered(), pool, settings), run


def simulated(pool=None, replication=1, **settings):
    data, run = simulated_with_truth(pool, replication, **settings)
    return data, run.biased


def run_method(name, data):
    return method_named(name).run(data)


def reference(folder, scaling=1.0):
    pool = read_pool(DATA / folder / "items.csv", PoolFormat(scaling=scaling))
    return pool, read_responses(DATA / folder / "responses.csv", pool).log


def catdif(*arguments, fails=False):
    """Run a command as a user would. A traceback fails the test."""
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert (result.exit_code != 0) == fails, result.output
    return result.output


def saved(folder, name, text):
    (folder / name).write_bytes(text.encode())
    return folder / name


def read_items(path):
    return pd.read_csv(path, dtype={"item": str}, keep_default_na=False, na_values=[""])


def write_config(folder, **changes):
    folder.mkdir(exist_ok=True)
    (folder / "study.yaml").write_text(yaml.safe_dump(TINY | changes))
    return ["--configfile", "study.yaml"]


def study(folder, *arguments, changes=None, fails=False, command=STUDY, env=None):
    config = write_config(folder, **changes or {})
    done = subprocess.run(
        [*command, *arguments, *config], cwd=folder, env=env, capture_output=True, text=True, timeout=900
    )
    output = done.stdout + done.stderr
    assert (done.returncode != 0) == fails, output
    return output


def planned(folder, *arguments, **options):
    """How many jobs of each rule a run would start."""
    output = study(folder, *arguments or ["fast"], "--dry-run", **options)
    counts = Counter({rule: int(count) for rule, count in re.findall(r"^(\w+) +(\d+)$", output, re.MULTILINE)})
    assert counts or "Nothing to be done" in output, output
    return counts


def tables(folder, engine="native"):
    found = {path.name: path.read_text() for path in (folder / "results/tiny" / engine / "tables").glob("*.csv")}
    found.pop("audit.csv", None)
    assert len(found["table6.csv"].splitlines()) > 1
    return found


def calibrated_pool(responses, names, model):
    return completed(fit_pool(responses, blank_pool(names), model, tolerance=TOLERANCE))

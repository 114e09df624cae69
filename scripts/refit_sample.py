import pandas as pd

from catdif.dif.settings import Fitting
from catdif.io.parquet import read_parquet, write_parquet
from catdif.montecarlo.audit import refit_sample
from catdif.montecarlo.inputs import pool_of
from catdif.montecarlo.settings import stream_key
from catdif.montecarlo.stages.fit import Prepared
from catdif.montecarlo.storage import Stamp
from catdif.montecarlo.workflow.job import running

with running(globals()) as job:
    refits, in_r = [], Fitting("lme4", job.params.fit_timeout)
    for index, (condition, settings) in enumerate(job.params.conditions.items()):
        files = {name: paths[index] for name, paths in job.input.items()}
        Stamp(*job.params.stamps[index]).check(files["fits"])
        native = read_parquet(files.pop("fits")).query("replication == 1")
        data = next(Prepared(**files).replications(pool_of(settings, job.params.pools[index]), settings, in_r))
        key = job.params.seed, stream_key(settings)
        refits.append(refit_sample(data, native, job.params.methods, job.params.size, key).assign(condition=condition))
    write_parquet(pd.concat(refits), job.output["refits"])

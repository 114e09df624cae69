from pathlib import Path

from catdif.dif.registry import methods_named
from catdif.dif.settings import Fitting
from catdif.montecarlo.inputs import pool_of
from catdif.montecarlo.stages.fit import Prepared, check_own_methods, fit_batch
from catdif.montecarlo.storage import Stamp
from catdif.montecarlo.workflow.job import running

with running(globals()) as job:
    params, files = job.params, Prepared(**job.input)
    simulated, methods = Stamp(*params.simulated), methods_named(params.methods)
    simulated.check(files.responses, files.examinees)
    Stamp(*params.cleaned).check(files.fates, files.cells)
    check_own_methods(methods, params.sources)
    fitting = Fitting(job.wildcards.engine, **params.fitting)
    logs = files.replications(pool_of(params.settings, params.pool), params.settings, fitting)
    stamp, earlier = Stamp(*params.stamp), Path(params.earlier)
    fit_batch(logs, methods, params.method_stamps, stamp, simulated.digest, earlier, job.output["fits"])

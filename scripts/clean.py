from catdif.montecarlo.inputs import pool_of
from catdif.montecarlo.stages.clean import clean_batch
from catdif.montecarlo.storage import Stamp
from catdif.montecarlo.workflow.job import running

with running(globals()) as job:
    pool = pool_of(job.params.settings, job.params.pool)
    Stamp(*job.params.simulated).check(*job.input.values())
    clean_batch(pool, job.params.settings, Stamp(*job.params.stamp), **job.input, **job.output)

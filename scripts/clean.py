from catdif.dif.settings import Cleaning
from catdif.montecarlo.inputs import pool_of
from catdif.montecarlo.stages.clean import clean_batch
from catdif.montecarlo.storage import Stamp
from catdif.montecarlo.workflow.job import running

with running(globals()) as job:
    pool, cleaning = pool_of(job.params.settings, job.params.pool), Cleaning.among(job.params.settings)
    Stamp(*job.params.simulated).check(*job.input.values())
    clean_batch(pool, cleaning, Stamp(*job.params.stamp), **job.input, **job.output)

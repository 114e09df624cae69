from catdif.dif.settings import Cleaning
from catdif.io.pools import pool_of
from catdif.montecarlo.settings import pick
from catdif.montecarlo.stages.clean import clean_batch
from catdif.montecarlo.storage import Stamp
from catdif.montecarlo.workflow.job import running

with running(globals()) as job:
    settings = job.params.settings
    Stamp(*job.params.simulated).check(*job.input.values())
    clean_batch(pool_of(settings), pick(Cleaning, settings), Stamp(*job.params.stamp), **job.input, **job.output)

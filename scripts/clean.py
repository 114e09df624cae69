from catdif.dif.settings import Cleaning
from catdif.io.pools import pool_of
from catdif.study.binning import clean_batch
from catdif.study.job import running
from catdif.study.scenario import pick
from catdif.study.stamps import Stamp

with running(globals()) as job:
    settings = job.params.settings
    Stamp(*job.params.simulated).check(*job.input.values())
    clean_batch(pool_of(settings), pick(Cleaning, settings), Stamp(*job.params.stamp), **job.input, **job.output)

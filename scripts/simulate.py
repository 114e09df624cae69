from catdif.study.job import running
from catdif.study.simulating import simulate_batch
from catdif.study.stamps import Stamp

with running(globals()) as job:
    simulate_batch(job.params.settings, job.params.seed, Stamp(*job.params.stamp), *job.output.values())

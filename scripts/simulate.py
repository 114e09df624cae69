from catdif.montecarlo.stages.simulate import simulate_batch
from catdif.montecarlo.storage import Stamp
from catdif.montecarlo.workflow.job import running

with running(globals()) as job:
    simulate_batch(job.params.settings, job.params.seed, Stamp(*job.params.stamp), *job.output.values())

from catdif.montecarlo.inputs import inputs_of
from catdif.montecarlo.simulator import Simulator
from catdif.montecarlo.stages.simulate import simulate_batch
from catdif.montecarlo.storage import Stamp
from catdif.montecarlo.workflow.job import running

with running(globals()) as job:
    simulator = Simulator(job.params.settings, *inputs_of(job.params.settings, job.params.inputs))
    simulate_batch(simulator, job.params.seed, Stamp(*job.params.stamp), *job.output.values())

from catdif.dif.settings import Fitting
from catdif.montecarlo.stages.fit import Prepared, fit_batch
from catdif.montecarlo.storage import Stamp
from catdif.montecarlo.workflow.job import running

with running(globals()) as job:
    files, fitting = Prepared(**job.input), Fitting(job.wildcards.engine, **job.params.fitting)
    Stamp(*job.params.simulated).check(files.responses, files.examinees)
    Stamp(*job.params.cleaned).check(files.fates, files.cells)
    fit_batch(files, job.params.settings, fitting, job.params.methods, Stamp(*job.params.stamp), job.output["fits"])

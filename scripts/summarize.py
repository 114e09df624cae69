from catdif.io.parquet import write_parquet
from catdif.montecarlo.stages.summarize import read_stored, true_shift
from catdif.montecarlo.storage import Stamp
from catdif.montecarlo.summaries import Criteria, summarize
from catdif.montecarlo.workflow.job import running

with running(globals()) as job:
    stored = read_stored(job.input, job.params.stages, job.params.batches)
    criteria = Criteria(job.params.alpha, job.params.min_usable_share, true_shift(job.params.settings))
    stamp = Stamp(job.params.stages["summarize"], "all")
    write_parquet(summarize(stored, criteria), job.output["summary"], stamp._asdict())

import pandas as pd

from catdif.io.parquet import read_parquet, write_parquet
from catdif.study.job import running
from catdif.study.stamps import Stamp
from catdif.study.summaries import Criteria, Stored, summarize

with running(globals()) as job:
    stages, settings, tables = job.params.stages, job.params.settings, []
    for name, stage in {"examinees": "simulate", "items_used": "simulate", "fates": "clean", "fits": "fit"}.items():
        stamps = [
            Stamp(stages[stage], batch).check(path)
            for batch, path in zip(job.params.batches, job.input[name], strict=True)
        ]
        tables.append(pd.concat(map(read_parquet, job.input[name]), ignore_index=True))
        if name == "items_used":
            bounds = stamps[0]["bounds"]
    examinees, items, fates, fits = tables
    is_in_a = settings["dif_parameter"] == "a" and settings["dif_share"] > 0
    criteria = Criteria(job.params.alpha, job.params.min_usable_share, None if is_in_a else -settings["dif_size"])
    summary = summarize(Stored(examinees, items, fates, fits, bounds), criteria)
    write_parquet(summary, job.output["summary"], Stamp(stages["summarize"], "all")._asdict())

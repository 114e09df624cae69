import pandas as pd

from catdif.data.groups import focal_mask
from catdif.dif.data import DifData
from catdif.dif.settings import Fitting
from catdif.io.parquet import write_parquet
from catdif.montecarlo.inputs import pool_of
from catdif.montecarlo.simulator import Simulator
from catdif.montecarlo.workflow.job import running
from catdif.papers.example.analysis import choose_items, cleaning_steps, item_table, model_table

with running(globals()) as job:
    settings = job.params.settings
    simulator, engine = Simulator(settings, pool_of(settings, job.params.inputs[0]).scored), job.wildcards.engine
    log = simulator.run(job.params.seed, replication=1).log.numbered()
    data = DifData(log, simulator.pool, focal_mask(log), fitting=Fitting(engine))
    items = item_table(data)
    shown = choose_items(items, job.params.named)
    fits = [model_table(data, shown.model_item, ["s1", "s2", "s3"], engine)]
    if job.params.has_r:
        fits.append(model_table(data, shown.model_item, [f"m{number}" for number in range(1, 9)], "lme4"))
    write_parquet(log.to_frame(simulator.pool.names), job.output["responses"])
    write_parquet(items, job.output["items_used"], shown._asdict())
    write_parquet(cleaning_steps(data, items), job.output["steps"])
    write_parquet(pd.concat(fits), job.output["fits"])

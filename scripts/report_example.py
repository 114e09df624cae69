from catdif.io.atomic import write_text
from catdif.io.parquet import read_parquet, read_stamp
from catdif.io.pools.naming import describe_pool
from catdif.montecarlo.report.results import source_note
from catdif.montecarlo.workflow.job import running
from catdif.papers.example.analysis import Shown
from catdif.papers.example.figures import example_figures
from catdif.papers.example.tables import example_findings, example_tables
from catdif.report.html import parts_page
from catdif.report.parts import publish, save_part
from catdif.report.style import styled

HEADING = "Numeric example"

with running(globals()) as job, styled(job.params.style):
    log, items, steps, fits = (read_parquet(job.input[name]) for name in ("responses", "items_used", "steps", "fits"))
    settings, shown = job.params.settings, Shown(**read_stamp(job.input["items_used"]))
    part = publish(
        job.output["page"].parent,
        HEADING,
        source_note([settings["pool"]]),
        example_findings(items, fits),
        example_tables(log, items, steps, fits),
        example_figures(log, items, shown, settings["intervals"]),
    )
    save_part(part, job.output["part"])
    provenance = {"Pool": describe_pool(settings["pool"]), "Seed": str(job.params.seed)}
    write_text(parts_page(HEADING, [part], provenance, job.params.notes), job.output["page"])

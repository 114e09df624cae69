from catdif.io.pools import pool_of
from catdif.montecarlo.report.figures import study_figures
from catdif.montecarlo.report.results import HEADING, Design, Results
from catdif.montecarlo.workflow.job import running
from catdif.report.parts import publish, save_part
from catdif.report.style import use_style

with running(globals()) as job:
    use_style(job.params.style)
    results = Results(Design(**job.params.design), job.input["summaries"])
    figures = study_figures(results, pool_of(next(iter(results.study.conditions.values()))))
    save_part(publish(job.output["part"].parents[1], HEADING, results.source, figures=figures), job.output["part"])

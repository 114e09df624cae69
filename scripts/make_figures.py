from catdif.montecarlo.inputs import pool_of
from catdif.montecarlo.report.figures import study_figures
from catdif.montecarlo.report.results import HEADING, Design, Results
from catdif.montecarlo.workflow.job import running
from catdif.report.parts import publish, save_part
from catdif.report.style import styled

with running(globals()) as job, styled(job.params.style):
    results = Results(Design(**job.params.design), job.input["summaries"])
    figures = study_figures(results, pool_of(next(iter(results.study.conditions.values())), job.params.pool))
    save_part(publish(job.output["part"].parents[1], HEADING, results.source, figures=figures), job.output["part"])

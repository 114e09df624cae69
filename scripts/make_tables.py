from catdif.montecarlo.report.findings import study_findings
from catdif.montecarlo.report.results import HEADING, Design, Results
from catdif.montecarlo.report.tables import study_tables
from catdif.montecarlo.workflow.job import running
from catdif.papers.published import against_paper, with_comparisons
from catdif.report.parts import publish, save_part

with running(globals()) as job:
    results = Results(Design(**job.params.design), job.input["summaries"])
    tables = with_comparisons(study_tables(results), results.study)
    findings = [*against_paper(tables), *study_findings(tables, results.study.alpha)]
    save_part(
        publish(job.output["part"].parents[1], HEADING, results.source, findings, tables.values()), job.output["part"]
    )

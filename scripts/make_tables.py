from catdif.report.parts import publish, save_part
from catdif.report.results import HEADING, Design, Results
from catdif.report.study_findings import study_findings
from catdif.report.study_tables import study_tables
from catdif.study.job import running

with running(globals()) as job:
    results = Results(Design(**job.params.design), job.input["summaries"])
    tables = study_tables(results)
    findings = study_findings(tables, results.study.alpha)
    save_part(
        publish(job.output["part"].parents[1], HEADING, results.source, findings, tables.values()), job.output["part"]
    )

from catdif.errors import InputError
from catdif.io.parquet import read_parquet
from catdif.montecarlo.audit import agreement
from catdif.montecarlo.report.findings import audit_findings
from catdif.montecarlo.workflow.job import running
from catdif.report.parts import Table, publish, save_part

with running(globals()) as job:
    refits = read_parquet(job.input["refits"])
    table = agreement(refits, job.params.alpha)
    if (table["verdict"] == "failed").any():
        raise InputError(
            f"The native engine failed its audit. The fits are in {job.input['refits']}.\n"
            f"{table.to_string(index=False)}"
        )
    findings = audit_findings(table, len(refits.drop_duplicates(["condition", "item"])))
    part = publish(
        job.output["part"].parents[1], "Engine audit", "Items of this run's logs.", findings, [Table("audit", table)]
    )
    save_part(part, job.output["part"])

from catdif.posthoc import settings as posthoc_settings

STAMPS["replay_exam"] = POSTHOC["stamp"]
STAMPS["report_posthoc"] = digest([POSTHOC["stamp"], CONFIG["figure_style"], report_code("report_posthoc")])


rule replay_exam:
    output:
        items_used=f"{OUT}/posthoc/items.parquet",
        examinees=f"{OUT}/posthoc/examinees.parquet",
        receipt=f"{OUT}/stamps/replay_exam.json",
    log:
        f"{OUT}/logs/replay_exam.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=per_attempt(1500),
        runtime=per_attempt(10),
    params:
        **POSTHOC,
    message:
        "Finding DIF in the exam and replaying it as an adaptive test"
    script:
        "../../scripts/replay_exam.py"


rule report_posthoc:
    input:
        **rules.replay_exam.output,
    output:
        published(f"{OUT}/posthoc", "tables", posthoc_settings.TABLES, "Post-hoc study"),
        published(f"{OUT}/posthoc", "figures", posthoc_settings.FIGURES, "Post-hoc study"),
        part=f"{OUT}/posthoc/part.json",
        page=f"{OUT}/posthoc/report.html",
        receipt=f"{OUT}/stamps/report_posthoc.json",
    log:
        f"{OUT}/logs/report_posthoc.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        style=CONFIG["figure_style"],
        stamp=STAMPS["report_posthoc"],
    message:
        "Drawing the post-hoc study"
    script:
        "../../scripts/report_posthoc.py"

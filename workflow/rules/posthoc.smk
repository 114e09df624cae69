POSTHOC_TABLES = [f"posthoc_{name}" for name in "table1 table2 table3 table4 differences published items".split()]


rule replay_exam:
    output:
        items_used=f"{OUT}/posthoc/items.parquet",
        examinees=f"{OUT}/posthoc/examinees.parquet",
    log:
        f"{OUT}/logs/replay_exam.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=per_attempt(1500),
        runtime=per_attempt(10),
    params:
        settings={**POSTHOC, "seed": CONFIG["seed"]},
        file_contents=POSTHOC_FILES,
        code=plan.code_of("replay_exam"),
    message:
        "Finding DIF in the exam and replaying it as an adaptive test"
    script:
        "../../scripts/replay_exam.py"


rule report_posthoc:
    input:
        **rules.replay_exam.output,
    output:
        published(f"{OUT}/posthoc", "tables", POSTHOC_TABLES, "Post-hoc study"),
        published(f"{OUT}/posthoc", "figures", [f"posthoc_figure{n}" for n in range(1, 6)], "Post-hoc study"),
        part=f"{OUT}/posthoc/part.json",
        page=f"{OUT}/posthoc/report.html",
    log:
        f"{OUT}/logs/report_posthoc.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        style=CONFIG["figure_style"],
        code=plan.report_code("report_posthoc"),
    message:
        "Drawing the post-hoc study"
    script:
        "../../scripts/report_posthoc.py"

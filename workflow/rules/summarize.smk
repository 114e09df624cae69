rule summarize:
    """One condition. As a target, this output runs that condition alone."""
    input:
        unpack(summary_is_accounted_for),
        examinees=all_batches(rules.simulate.output.examinees),
        items_used=all_batches(rules.simulate.output.items_used),
        fates=all_batches(rules.clean.output.fates),
        fits=all_batches(rules.fit.output.fits),
    output:
        summary=f"{OUT}/{{engine}}/summaries/{{condition}}.parquet",
    log:
        f"{OUT}/logs/summarize-{{engine}}/{{condition}}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=needs(resources.megabytes, "summarize"),
        runtime=needs(resources.minutes, "summarize"),
    params:
        settings=of_condition(dict),
        alpha=CONFIG["alpha"],
        min_usable_share=CONFIG["min_usable_share"],
        batches=lambda wildcards: STUDY.batches(wildcards.condition),
        stages=lambda wildcards: STAGES[wildcards.condition],
    message:
        "Summarizing {wildcards.condition} ({wildcards.engine})"
    script:
        "../../scripts/summarize.py"

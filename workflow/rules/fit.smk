rule fit:
    """All methods in one job, which is quicker than a job each. Those that have not changed keep their fits."""
    input:
        unpack(engine_is_ready),
        responses=rules.simulate.output.responses,
        examinees=rules.simulate.output.examinees,
        fates=rules.clean.output.fates,
        cells=rules.clean.output.cells,
    output:
        fits=f"{OUT}/{{engine}}/fits/{{condition}}/{{batch}}.parquet",
    log:
        f"{OUT}/logs/fit-{{engine}}/{{condition}}/{{batch}}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=needs(resources.megabytes, "fit"),
        runtime=needs(resources.minutes, "fit"),
    params:
        settings=of_condition(dict),
        pool=of_condition(pool_digest),
        methods=CONFIG["methods"],
        sources={method.name: digest(method.source) for method in PLAN.methods},
        method_stamps=lambda wildcards: PLAN.method_stamps(STAGES[wildcards.condition]["clean"]),
        earlier=lambda wildcards, output: str(superseded.superseded_path(Path(OUT), Path(output.fits))),
        fitting={key: CONFIG[key] for key in ("fit_timeout", "purification_alpha")},
        simulated=stamp("simulate"),
        cleaned=stamp("clean"),
        stamp=stamp("fit"),
    message:
        "Fitting {wildcards.condition}, replications {wildcards.batch} ({wildcards.engine})"
    script:
        "../../scripts/fit.py"

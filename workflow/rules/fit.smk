rule fit:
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
        methods=CONFIG["methods"],
        fitting={key: CONFIG[key] for key in ("fit_timeout", "purification_alpha")},
        simulated=stamp("simulate"),
        cleaned=stamp("clean"),
        stamp=stamp("fit"),
    message:
        "Fitting {wildcards.condition}, replications {wildcards.batch} ({wildcards.engine})"
    script:
        "../../scripts/fit.py"

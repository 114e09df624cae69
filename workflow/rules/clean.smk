rule clean:
    input:
        responses=rules.simulate.output.responses,
        examinees=rules.simulate.output.examinees,
    output:
        fates=f"{OUT}/cleaned/{{condition}}/{{batch}}.fates.parquet",
        cells=f"{OUT}/cleaned/{{condition}}/{{batch}}.cells.parquet",
    log:
        f"{OUT}/logs/clean/{{condition}}/{{batch}}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=needs(resources.megabytes, "clean"),
        runtime=needs(resources.minutes, "clean"),
    params:
        settings=of_condition(dict),
        pool=of_condition(pool_digest),
        simulated=stamp("simulate"),
        stamp=stamp("clean"),
    message:
        "Cleaning and binning {wildcards.condition}, replications {wildcards.batch}"
    script:
        "../../scripts/clean.py"

from catdif.montecarlo.settings import SIMULATION


rule simulate:
    output:
        responses=f"{OUT}/simulated/{{condition}}/{{batch}}.responses.parquet",
        examinees=f"{OUT}/simulated/{{condition}}/{{batch}}.examinees.parquet",
        items_used=f"{OUT}/simulated/{{condition}}/{{batch}}.items.parquet",
    log:
        f"{OUT}/logs/simulate/{{condition}}/{{batch}}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=needs(resources.megabytes, "simulate"),
        runtime=needs(resources.minutes, "simulate"),
    params:
        settings=of_condition(lambda settings: {name: settings[name] for name in SIMULATION}),
        inputs=of_condition(PLAN.input_digests),
        seed=CONFIG["seed"],
        stamp=stamp("simulate"),
    message:
        "Simulating {wildcards.condition}, replications {wildcards.batch}"
    script:
        "../../scripts/simulate.py"

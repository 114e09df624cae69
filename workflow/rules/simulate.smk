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
        settings=of_condition(plan.simulation_settings),
        seed=CONFIG["seed"],
        stamp=stamp("simulate"),
    message:
        "Simulating {wildcards.condition}, replications {wildcards.batch}"
    script:
        "../../scripts/simulate.py"

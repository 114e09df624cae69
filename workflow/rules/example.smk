TABLES_FROM_R = ["table2", "table2_published"]
EXAMPLE_TABLES = ["example_overview", "example_cleaning", "example_items", "table1", "table1_published"]
EXAMPLE_TABLES += TABLES_FROM_R if HAS_R else []
STAMPS["fit_example"] = EXAMPLE["stamp"]
STAMPS["report_example"] = digest([EXAMPLE["stamp"], CONFIG["figure_style"], report_code("report_example")])


rule fit_example:
    input:
        unpack(example_is_ready),
    output:
        responses=f"{OUT}/{{engine}}/example/log.parquet",
        items_used=f"{OUT}/{{engine}}/example/items.parquet",
        steps=f"{OUT}/{{engine}}/example/cleaning.parquet",
        fits=f"{OUT}/{{engine}}/example/fits.parquet",
        receipt=f"{OUT}/stamps/fit_example-{{engine}}.json",
    log:
        f"{OUT}/logs/fit_example-{{engine}}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=per_attempt(1500),
        runtime=per_attempt(10),
    params:
        **EXAMPLE,
    message:
        "Simulating and fitting the numeric example ({wildcards.engine})"
    script:
        "../../scripts/fit_example.py"


rule report_example:
    input:
        **rules.fit_example.output,
    output:
        published(f"{OUT}/{{engine}}", "tables", EXAMPLE_TABLES, "Numeric example"),
        published(f"{OUT}/{{engine}}", "figures", [f"figure{n}" for n in range(1, 6)], "Numeric example"),
        part=f"{OUT}/{{engine}}/parts/example.json",
        page=f"{OUT}/{{engine}}/example.html",
        receipt=f"{OUT}/stamps/report_example-{{engine}}.json",
    log:
        f"{OUT}/logs/report_example-{{engine}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=EXAMPLE["settings"],
        seed=CONFIG["seed"],
        notes=WITHOUT_R,
        style=CONFIG["figure_style"],
        stamp=STAMPS["report_example"],
    message:
        "Drawing the numeric example ({wildcards.engine})"
    script:
        "../../scripts/report_example.py"

STUDY_TABLES = [f"table{number}{kind}" for number in range(3, 7) for kind in ("", "_comparison")]
STUDY_TABLES += ["unconditional", "pretest", "convergence", "counting_rules"]
STUDY_TABLES += ["cleaning", "administration", "content", "failures"]
STUDY_FIGURES = ["figure6", "error_rates", "method_map", "flag_map", "fit_quality", "exposure", "content_shares"]
SUMMARIES = expand(rules.summarize.output.summary, condition=STUDY.conditions, allow_missing=True)
STAMPS["tables"] = digest([DESIGN, report_code("make_tables")])
STAMPS["figures"] = digest([DESIGN, CONFIG["figure_style"], report_code("make_figures")])
STAMPS["page"] = digest([STAMPS, dict(config), report_code("make_page")])


rule tables:
    input:
        summaries=SUMMARIES,
    output:
        published(f"{OUT}/{{engine}}", "tables", STUDY_TABLES, "Monte Carlo study"),
        part=f"{OUT}/{{engine}}/parts/tables.json",
        receipt=f"{OUT}/stamps/tables-{{engine}}.json",
    log:
        f"{OUT}/logs/tables-{{engine}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        design=DESIGN,
        stamp=STAMPS["tables"],
    message:
        "Making the tables ({wildcards.engine})"
    script:
        "../../scripts/make_tables.py"


rule figures:
    input:
        summaries=SUMMARIES,
    output:
        published(f"{OUT}/{{engine}}", "figures", STUDY_FIGURES, "Monte Carlo study"),
        part=f"{OUT}/{{engine}}/parts/figures.json",
        receipt=f"{OUT}/stamps/figures-{{engine}}.json",
    log:
        f"{OUT}/logs/figures-{{engine}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        design=DESIGN,
        style=CONFIG["figure_style"],
        pool=pool_digest(next(iter(STUDY.conditions.values()))),
        stamp=STAMPS["figures"],
    message:
        "Drawing the figures ({wildcards.engine})"
    script:
        "../../scripts/make_figures.py"


rule page:
    input:
        parts=report_parts,
    output:
        page=report(f"{OUT}/{{engine}}/report.html", caption="../report/report.rst", category="Report"),
        receipt=f"{OUT}/stamps/page-{{engine}}.json",
    log:
        f"{OUT}/logs/page-{{engine}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        config=dict(config),
        study={key: CONFIG[key] for key in ("name", "seed")},
        replications=sorted(set(STUDY.replications.values())),
        conditions=STUDY.conditions,
        has_r=HAS_R,
        notes=WITHOUT_R,
        read=READ,
        stamp=STAMPS["page"],
    message:
        "Writing the report ({wildcards.engine})"
    script:
        "../../scripts/make_page.py"

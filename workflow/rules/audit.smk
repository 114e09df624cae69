AUDITED = [method.name for method in PLAN.methods if method.is_audited and not method.is_purified]
FITTED = [(stages["fit"], STUDY.batches(name)[0]) for name, stages in STAGES.items()]
STAMPS["refit_sample"] = digest([FITTED, CONFIG["audit_items"], code_of("refit_sample")])
STAMPS["audit"] = digest([STAMPS["refit_sample"], CONFIG["alpha"], report_code("audit")])


rule refit_sample:
    """One job for all conditions, since R takes longer to start than to refit one sample."""
    input:
        responses=first_batches(rules.simulate.output.responses),
        examinees=first_batches(rules.simulate.output.examinees),
        fates=first_batches(rules.clean.output.fates),
        cells=first_batches(rules.clean.output.cells),
        fits=first_batches(rules.fit.output.fits),
    output:
        refits=f"{OUT}/native/audit/refits.parquet",
        receipt=f"{OUT}/stamps/refit_sample.json",
    log:
        f"{OUT}/logs/refit_sample.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=per_attempt(2000),
        runtime=per_attempt(5 + len(STUDY.conditions) * CONFIG["audit_items"] // 300),
    params:
        conditions=STUDY.conditions,
        pools=[pool_digest(settings) for settings in STUDY.conditions.values()],
        stamps=FITTED,
        methods=AUDITED,
        size=CONFIG["audit_items"],
        seed=CONFIG["seed"],
        fit_timeout=CONFIG["fit_timeout"],
        stamp=STAMPS["refit_sample"],
    message:
        "Refitting a sample of each condition's items in lme4"
    script:
        "../../scripts/refit_sample.py"


rule audit:
    """Fails if the engines disagree. Its log then holds the table."""
    input:
        refits=rules.refit_sample.output.refits,
    output:
        published(f"{OUT}/native", "tables", ["audit"], "Audit"),
        part=f"{OUT}/native/parts/audit.json",
        receipt=f"{OUT}/stamps/audit.json",
    log:
        f"{OUT}/logs/audit.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        alpha=CONFIG["alpha"],
        stamp=STAMPS["audit"],
    message:
        "Auditing the native engine"
    script:
        "../../scripts/audit.py"

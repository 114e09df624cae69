# catdif: simulate, clean and bin, fit, summarize, tables. See docs/workflow.md.

from snakemake.utils import min_version

from catdif._runtime.snakemake_run import SnakemakeRun

min_version("9.27")
RUN = SnakemakeRun(workflow)

# Snakemake would merge a user's config into this one, and with it the two designs.
if not RUN.has_own_config:

    configfile: f"{workflow.basedir}/config/config.yaml"


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/simulate.smk"
include: "workflow/rules/clean.smk"
include: "workflow/rules/fit.smk"
include: "workflow/rules/summarize.smk"
include: "workflow/rules/audit.smk"
include: "workflow/rules/example.smk"
include: "workflow/rules/posthoc.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/hooks.smk"


rule all:
    """Everything, with every model fitted in R."""
    default_target: True
    input:
        f"{OUT}/lme4/report.html",


rule fast:
    """The same outputs from the compiled engine, audited against lme4."""
    input:
        f"{OUT}/native/report.html",


rule example:
    """The first paper's numeric example alone."""
    input:
        f"{OUT}/native/example.html",


rule posthoc:
    """The second paper alone."""
    input:
        f"{OUT}/posthoc/report.html",

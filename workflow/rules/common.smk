# The study, its paths, and the helpers that the rules share.

import os
import re
import shlex
import sys
from pathlib import Path

from snakemake.io import IOFile

from catdif._runtime.r_session import HOW_TO_GET_R, r_is_available
from catdif.errors import InputError
from catdif._runtime.sources import PACKAGE
from catdif.montecarlo.workflow import plan, resources
from catdif.montecarlo.design import expand as expand_design
from catdif.montecarlo.storage import Stamp

try:
    STUDY = expand_design(config, os.path.relpath(workflow.configfiles[-1]))
    STAGES = {name: plan.fingerprints(STUDY, name) for name in STUDY.conditions}
    POSTHOC = STUDY.config.get("posthoc", {})
    POSTHOC_FILES = plan.contents_of(POSTHOC.get("responses"), POSTHOC.get("groups"))
    if workflow.is_main_process:
        from catdif.montecarlo.workflow.preflight import check_conditions

        check_conditions(STUDY)
except InputError as error:
    sys.exit(f"Error: {error}")

CONFIG = STUDY.config
OUT = f"results/{STUDY.name}"
DESIGN = {
    "conditions": STUDY.conditions,
    "factors": STUDY.factors,
    "methods": CONFIG["methods"],
    "alpha": CONFIG["alpha"],
    "fingerprints": [stages["summarize"] for stages in STAGES.values()],
}
ENVIRONMENT = f"{workflow.basedir}/envs/environment.yaml"
USES_CONDA = any(method.name == "CONDA" for method in workflow.deployment_settings.deployment_method)
HAS_R = USES_CONDA or r_is_available()
WITHOUT_R = [] if HAS_R else ["R with lme4 was not found, so this run leaves out the audit and Table 2."]

# Snakemake starts scripts with this path unquoted, which breaks at a space.
if os.path.exists(sys.executable):
    sys.executable = shlex.quote(sys.executable)
# A rule's conda environment has no catdif. Snakemake lends it an installed one, but not a checkout.
if USES_CONDA and PACKAGE.parent.name == "src":
    os.environ.update(PYTHONPATH=str(PACKAGE.parent))


wildcard_constraints:
    condition="|".join(map(re.escape, STUDY.conditions)),
    batch=r"\d+-\d+",
    engine="native|lme4",


def of_condition(select):
    """A param that depends on the job's condition."""
    return lambda wildcards: select(STUDY.conditions[wildcards.condition])


def stamp(stage):
    """What a batch of this stage is stamped with, and what the next stage expects to find."""
    return lambda wildcards: (STAGES[wildcards.condition][stage], wildcards.batch)


def all_batches(pattern):
    return expand(pattern, batch=STUDY.batches, allow_missing=True)


def first_batches(pattern):
    return expand(pattern, condition=STUDY.conditions, batch=STUDY.batches[0], engine="native")


def stop(message):
    """From an input function, where Snakemake would wrap an exception in a traceback. It holds no lock yet."""
    print(f"Error: {message}", file=sys.stderr, flush=True)
    os._exit(1)


def summary_is_accounted_for(wildcards):
    """Without its records, as in a copied folder, Snakemake takes results of any settings as up to date."""
    summary = f"{OUT}/{wildcards.engine}/summaries/{wildcards.condition}.parquet"
    is_forced = workflow.dag_settings.forceall or workflow.dag_settings.forcerun
    if (
        os.path.exists(summary)
        and not is_forced
        and not workflow.persistence.metadata(IOFile(summary, rules.summarize.rule))
    ):
        try:
            Stamp(STAGES[wildcards.condition]["summarize"], "all").check(Path(summary))
        except InputError as error:
            stop(error)
    return {}


def engine_is_ready(wildcards):
    """An input function, so that it stops a run that needs R before the first job."""
    if wildcards.engine == "lme4" and not HAS_R:
        stop(HOW_TO_GET_R)
    return {}


def report_parts(wildcards):
    wanted = {
        rules.tables.output.part: True,
        rules.figures.output.part: True,
        rules.report_example.output.part: "example" in CONFIG,
        rules.report_posthoc.output.part: "posthoc" in CONFIG,
        rules.audit.output.part: wildcards.engine == "native" and HAS_R and AUDITED,
    }
    return [part for part, is_wanted in wanted.items() if is_wanted]


def needs(estimate, stage):
    """A resource that grows with the job's replications and with each attempt."""

    def amount(wildcards, attempt):
        batch = wildcards.get("batch")
        count = len(Stamp("", batch).replications) if batch else CONFIG["replications"]
        settings = STUDY.conditions[wildcards.condition]
        return estimate(stage, settings, count, attempt, CONFIG["methods"], wildcards.get("engine", ""))

    return amount


def per_attempt(amount):
    return lambda wildcards, attempt: amount * attempt


def published(folder, kind, names, category):
    """The files of some tables or figures. The first of each goes into `snakemake --report`."""
    first, *others = {"tables": ["csv", "md", "tex"], "figures": ["png", "pdf"]}[kind]
    files = [f"{folder}/{kind}/{name}.{suffix}" for name in names for suffix in others]
    for name in names:
        caption = f"../report/{name}.rst"
        files.append(report(f"{folder}/{kind}/{name}.{first}", caption=caption, category=category))
    return files


def announce_start():
    for note in WITHOUT_R:
        print(f"Note: {note}", file=sys.stderr)


def announce_reports():
    """The pages that were asked for, as the last lines on the screen."""
    for job in workflow.dag.targetjobs:
        for path in [*job.input, *job.output]:
            if path.endswith(".html"):
                print(f"Report: {Path(path).resolve()}", file=sys.stderr)

# The study, its paths, and the helpers that the rules share.

import json
import os
import re
import sys
from pathlib import Path

from catdif._runtime.r_session import HOW_TO_GET_R, lme4_is_available
from catdif._runtime.snakemake_run import allow_spaces_in_python_path, stop
from catdif._runtime.sources import PACKAGE, digest
from catdif.errors import InputError, as_config_key, spelling
from catdif.montecarlo.config import expand as expand_config
from catdif.papers.settings import SECTIONS
from catdif.settings.yaml_file import read_yaml

try:
    with spelling(as_config_key):
        for file in RUN.config_files:
            read_yaml(file)  # Snakemake lets a repeated key through
        STUDY = expand_config(config, str(RUN.config_files[-1]), SECTIONS)

        # These load the numerical libraries, which a faulty config need not wait for.
        from catdif.dif.settings import ENGINES
        from catdif.io.atomic import write_text
        from catdif.montecarlo.storage import Stamp
        from catdif.montecarlo.stored import MANIFEST
        from catdif.montecarlo.workflow import resources, superseded
        from catdif.montecarlo.workflow.plan import Plan, code_of, report_code
        from catdif.montecarlo.workflow.preflight import check_study
        from catdif.papers.planning import check_example, example_params, posthoc_params
        from catdif.report.files import files_of

        PLAN = Plan(STUDY)
        STAGES = PLAN.stages
        READ = check_study(PLAN) if RUN.is_main else []
        HAS_R = RUN.uses_conda or lme4_is_available()
        EXAMPLE = example_params(PLAN, HAS_R)
        POSTHOC = posthoc_params(PLAN)
except InputError as error:
    sys.exit(f"Error: {error}")
except KeyboardInterrupt:
    sys.exit("Interrupted.")

CONFIG = STUDY.config
OUT = f"results/{STUDY.name}"
DESIGN = PLAN.design()
ENVIRONMENT = f"{workflow.basedir}/envs/environment.yaml"
WITHOUT_R = [] if HAS_R else ["R with lme4 was not found, so this run leaves out the audit and Table 2."]
STAMPS = {}  # by rule, for those that are not of one condition: a hash of all that its outputs depend on

allow_spaces_in_python_path()
# Jobs speak through `cat`, which Ctrl-C ends at once. So a job that is still importing shows no traceback.
shell.prefix("set -euo pipefail; exec 2> >(cat >&2); ")
# A rule's conda environment has no catdif. Snakemake lends it an installed one, but not a checkout.
if RUN.uses_conda and PACKAGE.parent.name == "src":
    os.environ.update(PYTHONPATH=str(PACKAGE.parent))


wildcard_constraints:
    condition="|".join(map(re.escape, STUDY.conditions)),
    batch=r"\d+-\d+",
    engine="|".join(ENGINES),


def of_condition(select):
    """A param that depends on the job's condition."""
    return lambda wildcards: select(STUDY.conditions[wildcards.condition])


def pool_digest(settings):
    """What a job must find when it reads the pool."""
    return PLAN.input_digests(settings)[0]


def stamp(stage):
    """What a batch of this stage is stamped with, and what the next stage expects to find."""
    return lambda wildcards: (STAGES[wildcards.condition][stage], wildcards.batch)


def all_batches(pattern):
    return lambda wildcards: expand(pattern, batch=STUDY.batches(wildcards.condition), **wildcards)


def first_batches(pattern):
    return [pattern.format(condition=name, batch=STUDY.batches(name)[0], engine="native") for name in STUDY.conditions]


def summary_is_accounted_for(wildcards):
    """Without its records, as in a copied folder, Snakemake takes results of any settings as up to date."""
    summary = f"{OUT}/{wildcards.engine}/summaries/{wildcards.condition}.parquet"
    if os.path.exists(summary) and not RUN.is_forced and not RUN.has_record_of(summary, rules.summarize):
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


def example_is_ready(wildcards):
    """The same for the numeric example, which can be a target whether or not the config has it."""
    try:
        if RUN.is_main:
            with spelling(as_config_key):
                check_example(PLAN)
    except InputError as error:
        stop(error)
    return engine_is_ready(wildcards)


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
        count = len(Stamp("", batch).replications) if batch else STUDY.replications[wildcards.condition]
        settings = STUDY.conditions[wildcards.condition]
        return estimate(stage, settings, count, attempt, PLAN.methods, wildcards.get("engine", ""))

    return amount


def per_attempt(amount):
    return lambda wildcards, attempt: amount * attempt


def published(folder, kind, names, category):
    """The files of some tables or figures. The first of each goes into `snakemake --report`."""
    files = []
    for name in names:
        first, *others = map(str, files_of(Path(folder), kind, [name]))
        files += [report(first, caption=f"../report/{name}.rst", category=category), *others]
    return files

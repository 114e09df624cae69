import json
import platform
from importlib.metadata import version

import yaml

from catdif._runtime.r_session import r_session
from catdif.io.output import write_text
from catdif.io.pool_source import describe_pool
from catdif.montecarlo.workflow.job import running
from catdif.report.html import parts_page

with running(globals()) as job:
    study, conditions = job.params.study, job.params.conditions
    if job.params.has_r:
        r_session().start()
    provenance = {
        "Design": f"{len(conditions)} conditions × {study['replications']} replications",
        "Engine": job.wildcards.engine,
        "Seed": str(study["seed"]),
        "Pool": "; ".join(dict.fromkeys(describe_pool(settings["pool"]) for settings in conditions.values())),
        "Config": yaml.safe_dump(
            json.loads(json.dumps(job.params.config)), default_flow_style=None, sort_keys=False
        ).strip(),
        "Python": platform.python_version(),
        **(r_session().versions or {"R": "not found"}),
        **{name: version(name) for name in ("numpy", "numba", "pandas", "snakemake")},
    }
    parts = [json.loads(path.read_text()) for path in job.input["parts"]]
    write_text(
        parts_page(f"DIF in adaptive tests: the study “{study['name']}”", parts, provenance, job.params.notes),
        job.output["page"],
    )

import json
import platform
from importlib.metadata import version

import yaml

from catdif.dif.logistic.engines.lme4 import r_versions
from catdif.io.atomic import write_text
from catdif.io.pools.naming import describe_pool
from catdif.montecarlo.workflow.job import running
from catdif.report.html import parts_page

with running(globals()) as job:
    study, conditions = job.params.study, job.params.conditions
    fewest, most = job.params.replications[0], job.params.replications[-1]
    provenance = {
        "Design": f"{len(conditions)} conditions × {most if fewest == most else f'{fewest} to {most}'} replications",
        "Engine": job.wildcards.engine,
        "Seed": str(study["seed"]),
        "Pool": "; ".join(dict.fromkeys(describe_pool(settings["pool"]) for settings in conditions.values())),
        "Config": yaml.safe_dump(
            json.loads(json.dumps(job.params.config, default=str)),
            allow_unicode=True,
            default_flow_style=None,
            sort_keys=False,
        ).strip(),
        "Python": platform.python_version(),
        **(r_versions() if job.params.has_r else {"R": "not found"}),
        **{name: version(name) for name in ("numpy", "numba", "pandas", "snakemake")},
    }
    parts = [json.loads(path.read_text()) for path in job.input["parts"]]
    title = f"DIF in adaptive tests: the study “{study['name']}”"
    write_text(parts_page(title, parts, provenance, job.params.notes, job.params.read), job.output["page"])

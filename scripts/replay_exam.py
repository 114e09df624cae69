from pathlib import Path

from catdif.io.response_file import read_responses
from catdif.io.response_layout import ResponseOptions
from catdif.montecarlo.settings import pick
from catdif.montecarlo.workflow.job import running
from catdif.papers import exam_standin
from catdif.posthoc.analysis import run_posthoc
from catdif.posthoc.settings import PosthocSettings
from catdif.posthoc.store import write_posthoc

with running(globals()) as job:
    settings = job.params.settings
    if "responses" in settings:
        options = ResponseOptions(
            has_header=settings.get("header", True),
            missing=tuple(map(str, settings.get("missing", []))),
            groups=Path(settings["groups"]).expanduser() if "groups" in settings else None,
        )
        given = read_responses(Path(settings["responses"]).expanduser(), None, options)
    else:
        given = exam_standin.standin_exam(settings["seed"])
        settings = {"focal": exam_standin.FOCAL, "ability_mean": exam_standin.MEAN_ABILITY} | settings
    study = run_posthoc(given, None, str(settings["focal"]), None, pick(PosthocSettings, settings))
    write_posthoc(study, job.output["items_used"], job.output["examinees"])

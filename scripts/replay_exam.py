from catdif.dif.registry import method_named
from catdif.dif.settings import Fitting
from catdif.montecarlo.inputs import record_of
from catdif.montecarlo.stages.fit import check_own_methods
from catdif.montecarlo.workflow.job import running
from catdif.papers.exam_standin import standin_exam
from catdif.posthoc.analysis import run_posthoc
from catdif.posthoc.settings import PosthocSettings
from catdif.posthoc.store import write_posthoc

with running(globals()) as job:
    settings = PosthocSettings.among(job.params.settings)
    exam = record_of(job.params.settings, None, job.params.exam) or standin_exam(settings.seed)
    study = run_posthoc(exam, None, settings, Fitting(fit_timeout=job.params.fit_timeout))
    check_own_methods([method_named(settings.method)], job.params.sources)
    write_posthoc(study, job.output["items_used"], job.output["examinees"])

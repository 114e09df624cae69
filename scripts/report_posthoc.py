from catdif.montecarlo.workflow.job import running
from catdif.posthoc.report import posthoc_frames, publish_posthoc
from catdif.posthoc.store import read_posthoc
from catdif.report.parts import save_part
from catdif.report.style import styled

with running(globals()) as job, styled(job.params.style):
    study = read_posthoc(job.input["items_used"], job.input["examinees"])
    save_part(publish_posthoc(study, posthoc_frames(study), job.output["page"].parent), job.output["part"])

# Snakemake loads this on every run. Resources stand on the rules, so that a site's own defaults survive.
cores: all
scheduler: greedy # the default one is slow with thousands of jobs
quiet: [reason] # leaves one line a job and the share done
rerun-incomplete: true
show-failed-logs: true

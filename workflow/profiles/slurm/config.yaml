# Memory and time stand on each rule. docs/cluster.md covers the account and the partition.
executor: slurm
jobs: 100
local-cores: 2
retries: 2 # each retry asks for more memory and time
latency-wait: 60
keep-going: true

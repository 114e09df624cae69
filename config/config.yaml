# The first paper's study: 8 + 32 conditions. config/README.md lists every key.
name: paper
seed: 1
replications: 100
replications_per_job: 100

pool: stand-in # or a pool file, or the folder that holds the two TIMSS workbooks
copies: 4
examinees: 5000
dif_size: 0.4
methods: [m6, s1, s2, s3]
alpha: 0.05

factors:
  # Study 1: no DIF
  - estimator: [mle, eap]
    length: [25, 35]
    max_exposure: [0.2, 0.33]
  # Study 2
  - dif_parameter: [b, a]
    dif_share: [0.2, 0.4]
    estimator: [mle, eap]
    length: [25, 35]
    max_exposure: [0.2, 0.33]

example: {} # the first paper's section 4
posthoc: {} # the second paper, on generated stand-in data

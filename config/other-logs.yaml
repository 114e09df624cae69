# mml on logs unlike the paper's: other pools, other selection rules, skewed ability, other sample sizes.
# generated240.csv is a generated 3PL pool with b ~ N(0, 1). tcals.csv is catR's real bank; make it with
#   Rscript -e 'data(tcals, package = "catR"); write.csv(tcals, "tcals.csv")'
name: other-logs
seed: 1
replications: 25
replications_per_job: 25

pool: config/generated240.csv
max_exposure: 0.25
impact: 1
methods: [mml, mml-slope, rdif-r-purified]

factors:
  - dif_share: [0.2, 0.4]
    drift: [0, 0.25]
  - dif_share: [0.2, 0.4]
    drift: [0, 0.25]
    pool: [tcals.csv]
    max_exposure: [0.5]
  - dif_share: [0.2]
    selection: [max-information, mepv]
    estimator: [eap]
    max_exposure: [1]
  - dif_share: [0.2]
    skew: [-1, 1]
  - dif_share: [0.2, 0.4]
    examinees: [1000]
  - dif_share: [0.4]
    examinees: [50000]

# Every method, where the groups differ in ability, many items are biased, or the pool has drifted.
name: robustness
seed: 1
replications: 100
replications_per_job: 100

copies: 4
length: 25
max_exposure: 0.2
dif_size: 0.4
methods: [mml, mml-slope, m6, s1, s2, s3, lr, mh, catsib, rdif-r, rdif-s, rdif-rs, rdif-r-purified]

factors:
  - dif_share: [0, 0.2, 0.4]
    impact: [0, 0.5, 1]
  - dif_share: [0, 0.2, 0.4]
    impact: [0, 1]
    drift: [0.25]
  - dif_share: [0.2]
    impact: [0, 1]
    focal_share: [0.2]
  - dif_parameter: [a]
    dif_share: [0.2, 0.4]
    impact: [0, 1]

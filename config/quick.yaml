# Four of the first paper's conditions, with few replications: every table and figure in about a minute.
name: quick
seed: 1
replications: 5
replications_per_job: 5

copies: 4
length: 25
max_exposure: 0.2

factors:
  - estimator: [mle, eap]
  - dif_parameter: [b, a]
    dif_share: [0.2]
    estimator: [mle]

example: {}
posthoc: {}

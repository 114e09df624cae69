# mml and its peers where responses do not follow the pool's model, with groups 1 SD apart. Every pool is generated.
# A design has as many replications as its tests are cheap: short forms have few items to judge, and large samples
# take long.
name: misfit
seed: 1

impact: 1
examinees: 5000
estimator: eap
dif_size: 0.5
methods: [mml, mh, rdif-r-purified, irt-lr]

bundles:
  misfit:
    no misfit: {}
    guessing and slips: {guessing: 0.2, slips: 0.05}
    unequal slopes: {slope_drift: 0.3}
    no pool: {pool_known: false}
    content domains: {domain_correlation: 0.8}
    hurried endings: {hurried_share: 0.15}
    earlier score: {start_correlation: 0.8}
    miskeyed items: {miskeyed_share: 0.03}
    all misfits: &all
      guessing: 0.2
      slips: 0.05
      slope_drift: 0.3
      domain_correlation: 0.8
      hurried_share: 0.15
      start_correlation: 0.8
      miskeyed_share: 0.03
    all misfits and no pool: {<<: *all, pool_known: false}
  test:
    2PL form of 40: {pool: generated-2pl-40, selection: fixed-form, length: 40}
    2PL CAT: &cat {pool: generated-2pl-150, selection: max-information, length: 25, max_exposure: 0.25}
    Rasch form of 12: {pool: generated-rasch-12, selection: fixed-form, length: 12}
    Rasch form of 40: {pool: generated-rasch-40, selection: fixed-form, length: 40}
    Rasch form of 60: {pool: generated-rasch-60, selection: fixed-form, length: 60}
    Rasch CAT: {<<: *cat, pool: generated-rasch-150}
    2PL multistage: {pool: generated-2pl-150, selection: multistage, length: 30}
    Rasch multistage: {pool: generated-rasch-150, selection: multistage, length: 30}
    graded form of 20: {pool: generated-grm-20, selection: fixed-form, length: 20}
    GPCM CAT: {<<: *cat, pool: generated-gpcm-100, length: 15}
    Rasch CAT with pretest: {<<: *cat, pool: generated-rasch-200, pretest_share: 0.25}
  sample:
    "1,000 examinees": {examinees: 1000}
    "100,000 examinees": {examinees: 100000}
    100 in F of 2 groups: {focal_share: 0.02}
    100 in F of 6 groups: {focal_share: 0.02, n_groups: 6}

factors:
  # Each misfit alone. An earlier score steers only a test that adapts.
  - misfit: [no misfit, guessing and slips, no pool, content domains, hurried endings, miskeyed items]
    test: [2PL form of 40]
    dif_share: &dif [0, 0.2]
    replications: 25
  - misfit: [no misfit, guessing and slips, no pool, content domains, hurried endings, earlier score, miskeyed items]
    test: [2PL CAT]
    dif_share: *dif
    replications: 12
  - {misfit: [no misfit], test: [2PL multistage], dif_share: *dif, replications: 25}
  - {misfit: [unequal slopes], test: [Rasch form of 40], dif_share: *dif, replications: 25}
  - {misfit: [unequal slopes], test: [Rasch CAT], dif_share: *dif, replications: 12}

  # All together, on each kind of test
  - {misfit: [all misfits], test: [Rasch form of 12], dif_share: *dif, replications: 80}
  - {misfit: [all misfits], test: [Rasch form of 40, Rasch multistage], dif_share: *dif, replications: 25}
  - {misfit: [all misfits], test: [Rasch form of 60, Rasch CAT], dif_share: *dif, replications: 12}
  - {misfit: [all misfits and no pool], test: [Rasch form of 40], dif_share: *dif, replications: 25}
  - {misfit: [all misfits and no pool], test: [Rasch CAT], dif_share: *dif, replications: 12}
  - {misfit: [all misfits], test: [graded form of 20], dif_share: *dif, replications: 40}
  - {misfit: [all misfits], test: [GPCM CAT, Rasch CAT with pretest], dif_share: *dif, replications: 20}

  # All together, in other samples
  - misfit: [all misfits]
    test: [Rasch form of 40, Rasch CAT]
    sample: ["1,000 examinees"]
    dif_share: *dif
    replications: 40
  - {misfit: [all misfits], test: [Rasch CAT], sample: ["100,000 examinees"], dif_share: *dif, replications: 3}
  - {misfit: [all misfits], test: [Rasch form of 40], sample: ["100,000 examinees"], dif_share: *dif, replications: 6}
  - misfit: [guessing and slips, content domains, hurried endings]
    test: [2PL form of 40]
    sample: ["100,000 examinees"]
    dif_share: [0]
    replications: 6
  - misfit: [all misfits]
    test: [Rasch form of 40]
    sample: [100 in F of 2 groups, 100 in F of 6 groups]
    dif_share: *dif
    replications: 25

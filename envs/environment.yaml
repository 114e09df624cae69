# What ./run builds, and what each rule gets under --sdm conda.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - r-base=4.5
  - r-lme4=2.0
  - r-performance=0.18
  - rpy2=3.6
  - numba=0.68
  - numpy=2.5
  - scipy=1.18
  - pandas=3.0
  - pyarrow=25
  - statsmodels=0.15
  - matplotlib-base=3.11
  - conda>=24.7 # Snakemake calls it for --sdm conda
  - packaging<26 # Snakemake's bound
  - pip
  - pip:
      - snakemake==9.27.*
      - snakemake-executor-plugin-slurm==2.8.*
      - charset-normalizer==3.*
      - click==8.*
      - filelock>=3.16
      - jinja2==3.1.*
      - openpyxl==3.1.*
      - pyreadstat==1.3.*
      - python-calamine==0.12.*
      - tabulate==0.10.*
      - tqdm==4.*
      # Tests and checks
      - hypothesis==6.*
      - mypy==2.5.*
      - pytest==9.*
      - pytest-xdist==3.*
      - ruff==0.17.*
      - snakefmt==2.1.*

#!/usr/bin/env bash
# The study that this folder stores. Usage: bash make.sh NEW_FOLDER, with the catdif of commit 3792807 on the PATH.
# Never write over the stored files with a later catdif's: they are here to show that format 1 still opens.
set -euo pipefail
mkdir "$1"
cd "$1"
cat >format1.yaml <<END
replications: 2
replications_per_job: 2
examinees: 40
length: 5
min_responses: 5
methods: [m6, s1]
END
catdif study results/format1/native/fits/default/1-2.parquet --configfile format1.yaml
mv results/format1/{simulated,cleaned,native} .
catdif extract . default 2 --out expected
rm -r format1.yaml results .snakemake

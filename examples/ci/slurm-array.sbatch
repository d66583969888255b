#!/bin/bash
# Explores on a Slurm array. Submit it from a folder that all nodes share, with reweave on the PATH, and give
# it the arguments of `reweave test`:
#
#   job=$(sbatch --parsable --wait slurm-array.sbatch --time 60 -cp "$class_path" com.acme.BankTest)
#   reweave merge reweave-"$job"/*/report.json
#
#SBATCH --job-name=reweave
#SBATCH --array=1-8
#SBATCH --cpus-per-task=2
#SBATCH --time=30
#SBATCH --output=reweave-%A-%a.log
set -euo pipefail

reports=reweave-$SLURM_ARRAY_JOB_ID/$SLURM_ARRAY_TASK_ID
mkdir -p "$reports"

# The highest index, and not the count, so that a shard left out of --array shows as missing.
exec reweave test --seed "$SLURM_ARRAY_JOB_ID" --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_MAX" \
    --jobs "$SLURM_CPUS_PER_TASK" --output-dir "$reports" --json "$reports/report.json" "$@"

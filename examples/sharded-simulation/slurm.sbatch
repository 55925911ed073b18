#!/usr/bin/env bash
# Runs job.yaml as a Slurm array. From this folder:
#
#   job=$(sbatch --parsable slurm.sbatch parts)
#   sbatch --dependency="afterok:${job%%;*}" --wrap 'bash join.sh parts 4 result.tsv'
#
#SBATCH --job-name=simulate
#SBATCH --array=1-4
#SBATCH --cpus-per-task=1
#SBATCH --mem=1G
#SBATCH --time=00:30:00
set -euo pipefail

parts=${1:?usage: sbatch slurm.sbatch FOLDER}
# Not SLURM_ARRAY_TASK_COUNT: a task that is run again alone (--array=3) must get the same cases.
shards=4

mkdir -p "$parts"
forensic simulate --config "$SLURM_SUBMIT_DIR/job.yaml" --shard "$SLURM_ARRAY_TASK_ID/$shards" \
  -o "$parts/$SLURM_ARRAY_TASK_ID-of-$shards.tsv"

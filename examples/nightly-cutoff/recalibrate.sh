#!/usr/bin/env bash
# Recalibrates the cutoff of `forensic fragility` from the current frequencies and references.
#
# Usage: recalibrate.sh CUTOFF_FILE [CONFIG]
#
# On success it prints nothing, so cron sends no mail. -o replaces CUTOFF_FILE in one step, so a
# case that is checked meanwhile reads the old cutoff or the new one. If either stage fails, the old
# file stays as it was, and the error goes to cron's mail.
set -euo pipefail

cutoff=${1:?usage: recalibrate.sh CUTOFF_FILE [CONFIG]}
export FORENSIC_CONFIG=${2:-$(dirname "$0")/family.yaml}

forensic simulate --truth hp --strict | forensic fragility --calibrate -o "$cutoff"

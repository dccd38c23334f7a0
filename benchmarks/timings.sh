#!/bin/sh
# Runs every timing benchmark that needs a quiet machine, in about nine minutes.
#   benchmarks/timings.sh [LITELLM_VENV]
cd "$(dirname "$0")/.." || exit
take() {
    echo "== $* (load $(cut -d ' ' -f 1 /proc/loadavg))"
    python -u -m "$@"
}
take benchmarks.speed turn slots latency interrupt
take benchmarks.steps
take benchmarks.agent_call
take benchmarks.scale idle growth
take benchmarks.routing
[ -z "$1" ] || take benchmarks.gateway "$1" --rounds 2 --seconds 2
take benchmarks.speed parallel

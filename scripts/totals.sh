# shellcheck shell=bash
# For scripts that make several runs of scripts/spec, and end with one line of totals.

KUBESTATUS_SPEC_RESULTS=$(mktemp)
export KUBESTATUS_SPEC_RESULTS
trap 'rm -f "$KUBESTATUS_SPEC_RESULTS"' EXIT
trap 'exit 130' INT

total_passed=0 total_failed=0 total_skipped=0

count() {
    grep -ac "^$1 " "$KUBESTATUS_SPEC_RESULTS"
}

run() {
    local title=$1 status passed failed skipped
    shift
    echo "== $title"
    : >"$KUBESTATUS_SPEC_RESULTS"
    scripts/spec "$@"
    status=$?
    passed=$(count passed) failed=$(count failed) skipped=$(count skipped)
    if ((failed == 0 && (status != 0 || passed == 0))); then
        echo "$title: the run crashed or ran nothing (exit code $status)"
        failed=1
    fi
    total_passed=$((total_passed + passed)) total_failed=$((total_failed + failed))
    total_skipped=$((total_skipped + skipped))
}

report_totals() {
    local totals="$total_passed passed, $total_failed failed"
    if ((total_skipped)); then totals+=", $total_skipped skipped"; fi
    echo "$totals"
    ((total_failed == 0))
}

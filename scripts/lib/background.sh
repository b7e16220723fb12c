# Sourced after base.sh. Runs steps beside the script, and prints each one's output whole when it ends.
# Without setsid, as on macOS, they run in turn.
# Under job control, setsid would fork and report success at once.
set +m
declare -a STEP_NAMES=() STEP_PIDS=()
trap 'for pid in ${STEP_PIDS[*]-}; do kill -- "$pid" "-$pid" 2> /dev/null || true; done' EXIT

# Usage: start_step FUNCTION NICENESS. At 19 a step gets only the time that nothing else wants.
start_step() {
  command -v setsid > /dev/null || { "$1"; return; }
  export -f "${1?}" run_step
  setsid nice -n "$2" bash -c 'run_step "$@"' - "$@" < /dev/null &
  STEP_NAMES+=("$1")
  STEP_PIDS+=($!)
}

run_step() {
  # Linux may share out time by session first, and each gateway has its own.
  { echo "$2" > /proc/self/autogroup; } 2> /dev/null
  local output status=0
  output=$(bash -euo pipefail -c "$1" 2>&1) || status=$?
  printf '\n=== %s\n%s\n' "$1" "$output"
  return $status
}

# Waits for the named steps, and ends the script if one failed.
finish_steps() {
  local index pid
  for index in ${STEP_PIDS[*]+"${!STEP_PIDS[@]}"}; do
    [[ " $* " == *" ${STEP_NAMES[index]} "* ]] || continue
    pid=${STEP_PIDS[index]}
    { echo 0 > "/proc/$pid/autogroup"; } 2> /dev/null || true
    wait "$pid" || fail "The step ${STEP_NAMES[index]} failed. Its output is above, under \"=== ${STEP_NAMES[index]}\"."
    unset "STEP_PIDS[index]"
  done
}

# Ends the script if a step has failed already.
check_steps() {
  local index
  for index in ${STEP_PIDS[*]+"${!STEP_PIDS[@]}"}; do
    kill -0 "${STEP_PIDS[index]}" 2> /dev/null || finish_steps "${STEP_NAMES[index]}"
  done
}

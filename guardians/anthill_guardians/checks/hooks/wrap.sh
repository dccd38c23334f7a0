# wrap.sh PROGRAM ARGUMENTS: runs a program that cannot be hooked through a variable, or whose variable the check replaced.
hooks=${BASH_SOURCE[0]%/*}
# Off PATH, so that a version manager's own shim cannot come back here.
PATH=${PATH//"$hooks/bin:"/}
program=$1
shift
[[ -n $ANTHILL_HOOKS ]] || exec "$program" "$@"
source "$hooks/settings.sh"

# Takes Anthill's additions out of the environment, so that programs that the tests start are left alone.
withdraw() {
  local at name
  for ((at = 0; at < ${#added[@]}; at += 2)); do
    name=${added[at]}
    printf -v "$name" %s "${!name//"${added[at + 1]}"/}"
    [[ ${!name} ]] || unset "$name"
  done
}

for name in "${outer[@]}"; do
  [[ ${!name} ]] && withdraw && exec "$program" "$@"
done

# Each run gets a file of its own, which starts with the working folder.
new_log() {
  local log
  log=$(mktemp "$root/$1-XXXXXXXX") && echo "$PWD" >"$log" && echo "$log"
}

go_test() {
  local before=() after=() log json='' verbose=0
  [[ $1 == -C ]] && before+=("$1" "$2") && shift 2
  [[ $1 == -C=* ]] && before+=("$1") && shift
  [[ $1 == test ]] || return
  before+=("$1") && shift
  [[ $1 == -C ]] && before+=("$1" "$2") && shift 2 # it must be the first flag
  [[ $1 == -C=* ]] && before+=("$1") && shift
  for word in "$@" $GOFLAGS; do
    case ${word/#--/-} in
      -args) break ;;
      -c | -n | -h | -help | -list | -list=* | -fuzz | -fuzz=*) return ;;
      -json | -json=true) json=1 ;;
      -v | -v=true | -test.v | -bench | -bench=*) verbose=1 ;;
      -cover* | -run | -run=*) go_only=() ;;
    esac
  done
  for word; do
    [[ $word == -failfast ]] || after+=("$word") # it would hide the tests after the first failure
  done
  log=$(new_log go) || return
  withdraw
  if [[ $json ]]; then
    "$program" "${before[@]}" "${go_only[@]}" "${after[@]}" | tee -a "$log"
  else # a script may read what go prints, so that is turned back into text
    "$program" "${before[@]}" -json "${go_only[@]}" "${after[@]}" | tee -a "$log" |
      LC_ALL=C awk -v verbose=$verbose -f "$hooks/go_text.awk"
  fi
  exit "${PIPESTATUS[0]}"
}

cargo_test() {
  local before=() after=() log status flags=(--no-fail-fast --message-format=json-render-diagnostics)
  while [[ $1 == [+-]* ]]; do
    [[ $1 == --color || $1 == --config || $1 == -Z || $1 == -C ]] && before+=("$1") && shift
    [[ $1 == -q || $1 == --quiet ]] || before+=("$1")
    shift
  done
  [[ $1 == test || $1 == t ]] || return
  shift
  for word; do
    case $word in
      --no-run | -h | --help | --list) return ;;
      --no-fail-fast) unset 'flags[0]' ;;
      --message-format*) unset 'flags[1]' ;;
      -- | --doc) cargo_only=() ;;
    esac
    [[ $word == -q || $word == --quiet ]] || after+=("$word") # it prints a dot in place of each name
  done
  log=$(new_log cargo) || return
  withdraw
  # One stream, since cargo names each program on one and its tests on the other. A file, since a test may leave a child
  # that would hold a pipe open.
  "$program" "${before[@]}" test "${flags[@]}" "${after[@]}" "${cargo_only[@]}" >>"$log" 2>&1
  status=$?
  if [[ ${flags[1]} ]]; then sed '1d; /^{"reason":/d' "$log"; else sed 1d "$log"; fi
  exit $status
}

case ${program##*/} in
  go) go_test "$@" ;;
  cargo) cargo_test "$@" ;;
  node) [[ $NODE_OPTIONS == *"$node_option"* ]] || export NODE_OPTIONS=$node_option${NODE_OPTIONS:+ $NODE_OPTIONS} ;;
  python*) [[ $PYTHONPATH == "$hooks/python"* ]] || export PYTHONPATH=$hooks/python${PYTHONPATH:+:$PYTHONPATH} ;;
esac
exec "$program" "$@"

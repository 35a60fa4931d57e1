#!/usr/bin/env bash
# The whole job: under Compose where a Docker engine answers, otherwise natively.
# Takes the options of `python3 -m src.cli run`. Paths are relative to where it is called.
set -eo pipefail
root=$(CDPATH='' cd "$(dirname "$0")/.." && pwd -P)
# shellcheck source=scripts/common.sh
. "$root/scripts/common.sh"
here=$(pwd -P)
options=("$@")
[[ $here == "$root" ]] || options=(--out "$root/outputs" "${options[@]}")
# Settled once, for Compose and a native run alike. Only a path in .env starts at the project.
if [[ ${EXTRACTLAB_MODELS:-} ]]; then base=$here; else base=$root; fi
EXTRACTLAB_MODELS=$(models_folder "$base")
export EXTRACTLAB_MODELS

main() {
  read_options "${options[@]}"
  [[ -z $endpoint ]] || native "the containers have no way out to a server that is already up"
  if [[ $no_model ]] && find_python >/dev/null; then native "no model is needed"; fi
  obstacle=$(compose_obstacle)
  [[ -z $obstacle ]] || native "$obstacle"
  for each in ${model//,/ }; do
    [[ $(model_file "$each") ]] || native "the containers serve only locked models, by plain name"
  done
  [[ $model != *,* || $data != - ]] || native "each model's container would need standard input"

  where=CPU
  if [[ -z $no_model ]] && sh "$root/scripts/preflight.sh" >&2; then where=GPU; fi
  configure
  share_files
  take_down_afterwards
  echo "Building the app's image." >&2
  if ! said=$(progress=plain compose build app 2>&1); then
    tail -n 10 <<<"$said" >&2
    native "the image could not be built"
  fi
  # Bad options and unreadable documents are found before gigabytes are fetched.
  [[ $no_model ]] || model=$(app -T -- /app/scripts/needed_model.py "$SERVER_MODEL" "${options[@]}")
  if [[ -z $model || $no_model ]]; then
    echo "Running under Compose, with no model." >&2
    app -- -m src.cli run "${options[@]}"
  elif [[ $model == *,* ]]; then
    run_each_model
  else
    start_server "$model"
    app -- -m src.cli run "${options[@]}"
  fi
}

# The server holds one model at a time. "NAME," adds that model's run to those under --out.
run_each_model() {
  local names last
  read -r -a names <<<"${model//,/ }"
  last=$((${#names[@]} - 1))
  for each in "${names[@]:0:last}"; do
    start_server "$each"
    # Status 1 costs only this model. The last call shows them all, and fails if one is unfinished.
    app -- -m src.cli run "${options[@]}" --model "$each," >&2 || (($? == 1))
  done
  start_server "${names[last]}"
  app -- -m src.cli run "${options[@]}" --model "${names[last]},"
}

# Only what decides where to run. The program itself judges the rest.
read_options() {
  out=outputs endpoint=$EXTRACTLAB_ENDPOINT
  no_model='' model='' task='' schema='' data='' examples=()
  threads='' slots=1
  while (($#)); do
    case $1 in
      --*=*) name=${1%%=*} given=${1#*=} ;;
      *) name=$1 given=$2 ;;
    esac
    case $name in
      -h | --help | --recorded) no_model=1 ;;
      --out | --task | --schema | --data | --endpoint | --threads)
        printf -v "${name#--}" %s "$given"
        ;;
      --examples) examples+=("$given") ;;
      --model) model=$(tr '[:upper:]' '[:lower:]' <<<"$given") ;;
      --concurrency) slots=$given ;;
    esac
    shift
  done
}

find_python() {
  for python in python3 python3.{15,14,13,12,11}; do
    if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      echo "$python"
      return
    fi
  done
  return 1
}

# native REASON: never returns.
native() {
  [[ -z $watchdog ]] || take_down
  if ! python=$(find_python); then
    echo "error: this cannot run under Compose ($1), and natively it needs Python 3.11 or newer" >&2
    exit 1
  fi
  echo "Running natively: $1." >&2
  PYTHONPATH=$root exec "$python" -P -m src.cli run "${options[@]}"
}

# A project and a key of its own leave alone .env, a server started by hand, and other runs.
configure() {
  if [[ $where == GPU ]]; then choose gpu; else choose cpu; fi
  SERVER_KEY=$(new_key) SERVER_MODEL_FILE=$(model_file "$SERVER_MODEL")
  export SERVER_KEY SERVER_MODEL_FILE COMPOSE_PROJECT_NAME=extractlab-run-$$
  context_of_a_slot=$(setting SERVER_CONTEXT 4096)
}

compose() {
  (cd "$root" && exec docker compose --progress "${progress:-quiet}" "$@")
}

# app [DOCKER OPTION] -- PYTHON ARGUMENTS
app() {
  local flags=(--rm --no-deps --workdir "$here" -e PYTHONPATH=/app -e PYTHONSAFEPATH=1)
  while [[ $1 != -- ]]; do flags+=("$1") && shift; done
  # A terminal in the container would merge the notes into a redirected result.
  [[ -t 0 && -t 1 && -t 2 ]] || flags+=(-T)
  compose run "${flags[@]}" "${mounts[@]}" app "${@:2}"
}

absolute() {
  if [[ $1 == /* ]]; then echo "$1"; else echo "${2:-$here}/${1#./}"; fi
}

# Each path that the options name appears in the container under the same name, and nothing else.
share_files() {
  mounts=()
  out=$(absolute "$out")
  for folder in "$EXTRACTLAB_MODELS" "$root/outputs" "$out"; do
    writable_folder "$folder" || native "the containers' user $RUN_AS cannot write to $folder"
  done
  [[ $where == CPU ]] || writable_folder "$EXTRACTLAB_MODELS/cuda-cache" ||
    echo "warning: CUDA cannot keep its kernels in $EXTRACTLAB_MODELS/cuda-cache" >&2
  share "$out" rw
  for path in "$data" "${examples[@]}" "$schema"; do
    [[ -z $path ]] || share "$(absolute "$path")" ro
  done
  if [[ -f $task ]]; then
    task=$(absolute "$task")
    share "$task" ro
    while IFS= read -r path; do
      [[ $path != "~"* ]] || native "the task file names a path in a home folder"
      share "$(absolute "$path" "$(dirname "$task")")" ro
    done < <(sed -n -E "/^ *\[/q; s/^[^a-z#]*(schema|corpus) *= *[\"']([^\"']*).*/\2/p" "$task")
  fi
}

# share PATH ro|rw. A missing file is left for the program to report: Docker would create it.
share() {
  [[ -e $1 && " ${mounts[*]} " != *" $1:$1:"* ]] || return 0
  [[ $1 != *:* ]] || native "Docker cannot mount a path with a colon in it"
  [[ ! $1 =~ ^/(tmp/?\.?|app(/.*)?)$ ]] || native "the container has a $1 of its own"
  [[ -f $1 || -d $1 ]] || native "Docker cannot mount $1, which is not a file or a folder"
  if [[ $2 == ro && -d $1 && $(find "$1/." -type l -print -quit) ]]; then
    native "the links in $1 may lead out of what a container can see"
  fi
  mounts+=(--volume "$1:$1:$2")
}

start_server() {
  SERVER_MODEL=$1 SERVER_MODEL_FILE=$(model_file "$1")
  [[ $SERVER_MODEL_FILE ]] || native "the containers serve only locked models, by plain name"
  if [[ $threads ]]; then
    cores=$(engine_number NCPU)
    SERVER_THREADS=$((10#$threads < cores ? 10#$threads : cores))
  fi
  export SERVER_SLOTS=$slots SERVER_CONTEXT=$((context_of_a_slot * 10#$slots))
  # `pull --policy missing` would ask a registry even for a local image, if it has no tag.
  docker image inspect "$(compose config --images server)" &>/dev/null ||
    progress=auto compose pull server >&2 ||
    native "the server's image could not be pulled"
  echo "Running under Compose: $1 on the $where." >&2
  compose --profile acquisition run --rm --no-deps fetch >&2
  if ! compose up --detach --wait server; then
    compose logs --tail 20 server >&2
    exit 1
  fi
}

take_down_afterwards() {
  trap take_down EXIT
  trap 'exit 130' INT
  # `kill -9` runs no trap, so a process in a group of its own watches this one.
  set -m
  (
    while kill -0 $$; do sleep 1; done
    remove_containers
  ) </dev/null &>/dev/null &
  watchdog=$!
  set +m
  disown
}

take_down() {
  remove_containers >&2 || echo "error: run 'docker compose -p $COMPOSE_PROJECT_NAME down'" >&2
  kill -- "-$watchdog" || true
  trap - EXIT
}

remove_containers() {
  compose --profile acquisition down --remove-orphans --timeout 3
}

watchdog=''
main

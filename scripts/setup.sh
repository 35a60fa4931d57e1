#!/bin/sh
# Makes models/, outputs/ and .env, Compose's local settings. Run again, it decides again, and
# keeps the key and any lines of your own.
set -eu
root=$(CDPATH='' cd "$(dirname "$0")/.." && pwd -P)
# shellcheck source=scripts/common.sh
. "$root/scripts/common.sh"
cd "$root"

usage() {
  echo "usage: sh scripts/setup.sh [--cpu] [MODEL]"
  echo "models: $(served_files | cut -d ' ' -f 1 | xargs)"
}

# A GPU that is only busy or badly set up must not turn r4's settings into those of another model.
expects_gpu() {
  case $(setting COMPOSE_FILE none) in
    *compose.cpu.yaml*) return 1 ;;
    none) command -v nvidia-smi >/dev/null ;;
  esac
}

where='' model=''
for word; do
  case $word in
    -h | --help) usage && exit ;;
    --cpu) where=cpu ;;
    *)
      if [ -n "$model" ] || [ -z "$(model_file "$word")" ]; then
        echo "error: '$word' was not understood" >&2
        usage >&2 && exit 2
      fi
      model=$word
      ;;
  esac
done

if [ -z "$where" ]; then
  if sh scripts/preflight.sh; then
    where=gpu
  elif expects_gpu; then
    echo "error: the GPU check failed, so nothing was changed. Mend what it names, or choose" >&2
    echo "the CPU: sh scripts/setup.sh --cpu" >&2
    exit 1
  else
    where=cpu
  fi
fi
choose "$where"
model=${model:-$SERVER_MODEL}

models=$(models_folder "$root")
set -- "$models" "$root/outputs"
[ "$where" = cpu ] || set -- "$@" "$models/cuda-cache"
for folder; do
  if ! writable_folder "$folder"; then
    echo "error: $folder must be writable by user $RUN_AS, as whom the containers run" >&2
    exit 1
  fi
done

ours="COMPOSE_FILE=$COMPOSE_FILE
RUN_AS=$RUN_AS
GPU_DEVICE=$(setting GPU_DEVICE 0)
GPU_NAME=$GPU_NAME
SERVER_KEY=$(setting SERVER_KEY "$(new_key)")
SERVER_MODEL=$model
SERVER_MODEL_FILE=$(model_file "$model")
SERVER_THREADS=$SERVER_THREADS"
names=$(echo "$ours" | cut -d = -f 1 | paste -s -d '|' -)
draft=$(mktemp .env.XXXXXX) # Readable by its owner alone, as a key should be.
{
  echo "$ours"
  grep -s -v -E "^(export +)?($names) *=" .env || true
} >"$draft"
if [ "$(id -u)" = 0 ]; then chown "${SUDO_UID:-0}" "$draft"; fi
mv "$draft" .env

echo "Wrote .env: $model on the $(echo "$where" | tr '[:lower:]' '[:upper:]')."
if [ "$where $model" != "gpu qwen2.5-7b" ]; then
  echo "r4's figures come from qwen2.5-7b on a GPU, so expect others."
fi
echo "Next: docker compose build"

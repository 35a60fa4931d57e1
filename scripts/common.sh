# shellcheck shell=sh
# What preflight.sh, setup.sh and run.sh share. Each sets $root, the project's folder, first.
# Nothing here needs Python, which a machine with Docker may lack.
: "${root:?}"

# setting NAME DEFAULT: the value in the environment, else the one in .env, as Compose has it.
setting() {
  if ! value=$(printenv "$1") && [ -f "$root/.env" ]; then
    value=$(LC_ALL=C awk -v wanted="$1" -f "$root/scripts/setting.awk" <"$root/.env")
  fi
  printf '%s\n' "${value:-$2}"
}

# models_folder BASE: where Compose mounts the models from. A relative path starts at BASE.
models_folder() {
  folder=$(setting EXTRACTLAB_MODELS "$root/models")
  case $folder in
    /*) ;;
    \~*) folder=${folder#?} && folder=$HOME/${folder#/} ;;
    *) folder=$1/${folder#./} ;;
  esac
  printf '%s\n' "$folder"
}

# Prints why Compose cannot be used, or nothing if it can.
compose_obstacle() {
  if ! command -v docker >/dev/null; then
    echo "Docker is not installed"
  elif ! docker info >/dev/null 2>&1; then
    echo "no Docker engine answers ('docker info' says why)"
  elif ! version=$(docker compose version --short 2>/dev/null); then
    echo "Docker's Compose plugin is not installed"
  elif echo "${version#v}" | awk -F. '{ exit !(NF > 2 && $1 * 1e6 + $2 * 1e3 + $3 < 2024004) }'; then
    # A build that calls itself "dev" is given the benefit of the doubt.
    echo "Compose $version is older than 2.24.4"
  else
    case ${DOCKER_HOST:-$(docker context inspect --format '{{.Endpoints.docker.Host}}' 2>/dev/null)} in
      tcp://* | ssh://*) echo "the Docker engine is reached over the network, and may not see this folder" ;;
    esac
  fi
}

# engine_number FIELD: a number from `docker info`, or 0.
engine_number() {
  docker info --format "{{.$1}}" 2>/dev/null | grep -E '^[0-9]+$' || echo 0
}

# choose gpu|cpu: sets what Compose needs to know, apart from the key.
choose() {
  if [ "$1" = gpu ]; then
    COMPOSE_FILE=compose.yaml SERVER_MODEL=qwen2.5-7b
    # For the manifest: the app's container cannot see the GPU.
    GPU_NAME=$(nvidia-smi --id="$(setting GPU_DEVICE 0)" --query-gpu=name,driver_version \
      --format=csv,noheader | sed 's/, /, driver /' | tr -cd 'A-Za-z0-9 ,._-')
  else
    COMPOSE_FILE=compose.yaml:configs/compose.cpu.yaml SERVER_MODEL=smollm2-360m GPU_NAME=''
  fi
  # Half the logical cores: with more threads than idle cores, the server is many times slower.
  half=$(($(engine_number NCPU) / 2))
  SERVER_THREADS=$(setting SERVER_THREADS $((half < 1 ? 1 : half > 8 ? 8 : half)))
  RUN_AS=$(container_user)
  export COMPOSE_FILE GPU_NAME SERVER_MODEL SERVER_THREADS RUN_AS
}

container_user() {
  if docker info --format '{{.SecurityOptions}}' 2>/dev/null | grep -q rootless; then
    echo 0:0 # A rootless engine maps this, and only this, to the user.
  elif [ "$(id -u)" != 0 ]; then
    echo "$(id -u):$(id -g)"
  elif [ "${SUDO_UID:-0}" != 0 ]; then
    echo "$SUDO_UID:${SUDO_GID:-$SUDO_UID}"
  else
    echo 65532:65532 # The containers do not run as root even for root.
  fi
}

# writable_folder PATH: makes it, and fails if the containers' user could not write there.
# Root hands over only a new folder or the project's own, never one that has other uses.
writable_folder() {
  if [ "$(id -u)" != 0 ]; then
    mkdir -p "$1" && [ -w "$1" ]
  elif [ ! -e "$1" ] || [ "$1" = "$root/models" ] || [ "$1" = "$root/outputs" ] ||
    [ "${1##*/}" = cuda-cache ]; then
    mkdir -p "$1" && chown -R "$RUN_AS" "$1/."
  else
    [ -n "$(find "$1/." -prune -user "${RUN_AS%:*}")" ]
  fi
}

new_key() {
  od -A n -N 24 -t x1 /dev/urandom | tr -d ' \n'
}

# Prints each locked model's name and, under models/, the file that the server is given.
served_files() {
  awk -F'"' '
    $3 == ": {" { model = $2 }
    $2 == "folder" { folder = $4 }
    $2 == "name" && !seen[model]++ {
      print model, folder "/" ($4 ~ /\.gguf$/ ? $4 : model "-unquantised.gguf")
    }' "$root/configs/models.lock.json"
}

# model_file NAME: prints nothing for a name that is not locked.
model_file() {
  served_files | while read -r name file; do
    if [ "$name" = "$1" ]; then echo "$file"; fi
  done
}

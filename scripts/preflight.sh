#!/bin/sh
# Can this machine run r4 as published: Qwen2.5-7B on an NVIDIA GPU, under Compose?
# Writes nothing in the project and changes no setting. Docker pulls the server image if need be.
#   GPU_DEVICE=1 ./scripts/preflight.sh     an index or a UUID; the default is 0
set -eu
root=$(CDPATH='' cd "$(dirname "$0")/.." && pwd -P)
# shellcheck source=scripts/common.sh
. "$root/scripts/common.sh"

fail() {
  echo "FAIL  $1"
  exit 1
}

# margin WHAT MIB ADVISED_GIB: r4's advice is a margin, not a measured minimum, so it only warns.
margin() {
  if [ "$2" -ge $(($3 * 1024)) ]; then level='ok  '; else level=warn; fi
  echo "$level  $1: $(($2 / 1024)) GiB (r4 advises $3)"
}

obstacle=$(compose_obstacle)
[ -z "$obstacle" ] || fail "$obstacle"
echo "ok    Docker and Compose answer"

margin "Memory" $(($(engine_number MemTotal) / 1048576)) 12
margin "Free disk" "$(df -Pk "$root" | awk 'NR == 2 { print int($4 / 1024) }')" 15

device=$(setting GPU_DEVICE 0)
case $device in
  *[!A-Za-z0-9-]*) fail "GPU_DEVICE is '$device': give one index or one UUID" ;;
esac
command -v nvidia-smi >/dev/null || fail "no NVIDIA driver: nvidia-smi is not installed"
driver=$(nvidia-smi --id="$device" --query-gpu=driver_version --format=csv,noheader 2>&1) ||
  fail "nvidia-smi cannot use GPU $device: $driver"
# Some older drivers run CUDA 12.8 through its compatibility libraries, so the test below decides.
if [ "${driver%%.*}" -ge 570 ] 2>/dev/null; then
  echo "ok    NVIDIA driver $driver"
else
  echo "warn  NVIDIA driver $driver: if CUDA 12.8 fails here or in the server, install 570 or newer"
fi

# The engine itself is asked, because it falls back to the CPU without failing.
image=$(setting LLAMA_IMAGE "$(sed -n 's/.*LLAMA_IMAGE:-\(.*\)}$/\1/p' "$root/compose.yaml")")
docker image inspect "$image" >/dev/null 2>&1 || docker pull "$image" >&2 ||
  fail "could not pull $image"
said=$(docker run --rm --gpus "device=$device" --network none --read-only --user 65532:65532 \
  --cap-drop ALL --security-opt no-new-privileges "$image" --list-devices 2>&1) ||
  fail "no container can use GPU $device. Is the NVIDIA Container Toolkit installed? $said"
free=$(echo "$said" | sed -n 's/^ *CUDA0: .*, \([0-9][0-9]*\) MiB free).*/\1/p')
[ -n "$free" ] || fail "CUDA did not start in the container: $said"
echo "ok    CUDA starts in a container:$(echo "$said" | sed -n 's/^ *CUDA0://p')"

# The two shards take 4,466 MiB. The rest is for the context and the working buffers.
[ "$free" -ge 5632 ] || fail "GPU $device has $free MiB free, and the model needs about 5632"
margin "Free GPU memory" "$free" 10

# r4's three containers, on an NVIDIA GPU. `sh scripts/setup.sh` writes the settings to .env, and
# adds configs/compose.cpu.yaml where there is no usable GPU. See docs/DOCKER_SECURITY.md.

x-confined: &confined
  user: ${RUN_AS:?run sh scripts/setup.sh first}
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  init: true
  pids_limit: 512
  # exec: the tests run stand-in programs from here.
  tmpfs: ["/tmp:size=1g,mode=1777,exec"]

x-python: &python
  <<: *confined
  image: tutorial-json:r4
  # The name is ours only on this machine: never look for it in a registry.
  pull_policy: never
  mem_limit: 2g
  cpus: 1

# The long form, since the short one takes a bare folder name for a volume's.
x-models: &models
  type: bind
  source: ${EXTRACTLAB_MODELS:-./models}

services:
  fetch:
    <<: *python
    profiles: [acquisition]
    networks: [acquisition]
    entrypoint: [python3, scripts/fetch_model.py, --unquantised]
    command: ["${SERVER_MODEL:?run sh scripts/setup.sh first}"]
    environment: [HF_ENDPOINT, HTTPS_PROXY, HTTP_PROXY, NO_PROXY, https_proxy, http_proxy, no_proxy]
    volumes:
      - ./src:/app/src:ro
      - ./configs:/app/configs:ro
      - {<<: *models, target: /app/models}

  server:
    <<: *confined
    image: ${LLAMA_IMAGE:-ghcr.io/ggml-org/llama.cpp:server-cuda-b9445@sha256:39f4f2c5fd4537f85208f905e70269b5b691fbc6de00fd916c37a60a710b7d52}
    networks: [inference]
    command: >-
      -m "/models/${SERVER_MODEL_FILE:?run sh scripts/setup.sh first}"
      --host 0.0.0.0 --port 8080
      -c ${SERVER_CONTEXT:-4096} -np ${SERVER_SLOTS:-1} -t ${SERVER_THREADS:-1} -ngl 999 -fa off
      --cache-ram 0 -fit off --no-webui --no-slots --offline
    environment:
      LLAMA_API_KEY: ${SERVER_KEY:?run sh scripts/setup.sh first}
      # Naming the device makes a CUDA that does not start an error, not a quiet run on the CPU.
      LLAMA_ARG_DEVICE: CUDA0
      # A T4 or an A100 compiles its kernels at the first start, and keeps them here.
      CUDA_CACHE_PATH: /cuda-cache
      CUDA_CACHE_MAXSIZE: "4294967296"
    volumes:
      - {<<: *models, target: /models, read_only: true}
      - type: bind
        source: ${EXTRACTLAB_MODELS:-./models}/cuda-cache
        target: /cuda-cache
        bind: {create_host_path: true}
    healthcheck:
      test: [CMD, curl, --fail, --silent, --noproxy, "*", "http://127.0.0.1:8080/health"]
      interval: 5s
      timeout: 10s
      # Some cards compile their kernels at the first start.
      start_period: 15m
    mem_limit: ${SERVER_MEMORY:-10g}
    cpus: ${SERVER_THREADS:-1}
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              device_ids: ["${GPU_DEVICE:-0}"]
              capabilities: [gpu]

  app:
    <<: *python
    build:
      context: .
      args: [PYTHON_IMAGE]
    networks: [inference]
    depends_on:
      server:
        condition: service_healthy
    environment:
      EXTRACTLAB_ENDPOINT: http://server:8080
      EXTRACTLAB_API_KEY: ${SERVER_KEY:?run sh scripts/setup.sh first}
      EXTRACTLAB_LOCAL_MODELS: "1"
      EXTRACTLAB_GPU: ${GPU_NAME:-}
    volumes: &project
      # Mounted over the image's copies, so that an edit is seen without a rebuild.
      - ./configs:/app/configs:ro
      - ./data:/app/data:ro
      - ./lesson:/app/lesson:ro
      - ./src:/app/src:ro
      - ./tests:/app/tests:ro
      - {<<: *models, target: /app/models, read_only: true}
      - ./outputs:/app/outputs

  # The course in a browser: `docker compose up lab`. It needs no model, so it waits for none.
  lab:
    <<: *python
    profiles: [lab]
    networks: [inference, published]
    entrypoint: [python3, -m, src.cli, lab, --port, "${LAB_PORT:-8765}"]
    command: []
    ports: ["127.0.0.1:${LAB_PORT:-8765}:${LAB_PORT:-8765}"]
    environment:
      EXTRACTLAB_IN_CONTAINER: "1"
      EXTRACTLAB_API_KEY: ${SERVER_KEY:?run sh scripts/setup.sh first}
    volumes: *project

networks:
  inference:
    internal: true
  acquisition:
  # An internal network cannot publish a port. With no masquerading, no reply finds its way back in.
  published:
    driver_opts:
      com.docker.network.bridge.enable_ip_masquerade: "false"

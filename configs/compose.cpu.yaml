# Laid over compose.yaml where there is no usable GPU. Needs Compose 2.24.4 or newer.
services:
  server:
    image: ${LLAMA_IMAGE:-ghcr.io/ggml-org/llama.cpp:server-b9445@sha256:8dd148c53936b6e8b0e75309841e66eab13adc50b004a5e86ab1fec477c17d8e}
    environment:
      LLAMA_ARG_DEVICE: none
    # Without the CUDA cache, so that it can write nowhere.
    volumes: !override
      - {type: bind, source: "${EXTRACTLAB_MODELS:-./models}", target: /models, read_only: true}
    deploy:
      resources:
        reservations:
          # A plain empty list would be merged with the GPU's entry, and keep it.
          devices: !reset []

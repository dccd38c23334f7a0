# For an NVIDIA card of 24 GB; docs/compose.md has other sizes.
#   docker compose -f docker-compose.yml -f docker-compose.gpu.yml up
services:
  llama:
    image: ghcr.io/ggml-org/llama.cpp:server-cuda-b11176
    # An agent needs a large window, tool calls (--jinja) and thinking; the proxy turns that off for a quick turn.
    # This model cannot rewind, so a prompt that was changed is read again from the last checkpoint before the change.
    command: --host 0.0.0.0 --port 8080 --no-webui --no-mmproj --jinja --cache-ram 4096 --ctx-checkpoints 8
      --gpu-layers all --flash-attn on --cache-type-k q8_0 --cache-type-v q8_0
      -hf ${LLAMA_MODEL:-unsloth/Qwen3.6-27B-GGUF:Q4_K_M} -np ${LLAMA_SLOTS:-2} -c ${LLAMA_CONTEXT:-131072}
    mem_limit: ${LLAMA_MEMORY:-32g}
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: all, capabilities: [gpu]}]

  diag: # gets nvidia-smi
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: all, capabilities: [gpu, utility]}]

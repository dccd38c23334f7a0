# What depends on whether OPENAI_BASE_URL is set. Compose has no `if`, so docker-compose.yml picks from these by name.
services:
  llama:
    deploy: {replicas: 1}

  llama-for-your-server:
    deploy: {replicas: 0}
    pull_policy: never

  proxy:
    environment:
      OPENAI_BASE_URL: http://llama:8080/v1
      ANTHILL_MODEL_WAIT: ${ANTHILL_MODEL_WAIT:-3600} # time to download the model

  proxy-for-your-server:
    environment:
      OPENAI_BASE_URL:
      OPENAI_API_KEY:
      CELL_MODEL:
      ANTHILL_MODEL_PROVIDER:
      ANTHILL_MODEL_PRICE:
      OPENAI_MODEL_ALLOWLIST:
      ANTHILL_MODEL_WAIT:

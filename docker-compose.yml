# docs/compose.md explains this file, and .env.example its settings. A variable with no value here comes from .env.
name: anthill

x-hardened: &hardened
  user: "10001:10001"
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  tmpfs: ["/tmp:size=64m,mode=1777"]
  init: true
  mem_limit: 1g
  pids_limit: 512
  restart: unless-stopped
  logging:
    driver: json-file
    options: {max-size: 10m, max-file: "3"}

x-service: &service
  <<: *hardened
  image: anthill-services
  pull_policy: never # `init` builds it

x-sandbox: &sandbox # Each container is one job's machine at a time.
  <<: *hardened
  image: anthill-runner
  pull_policy: never # `runner` builds it
  init: false # As process 1, the runner cannot be stopped by its job, and can kill all that the job started.
  tmpfs: [] # /tmp is a volume of its own: on disk, and programs can run from it
  shm_size: 1g
  hostname: runner
  extra_hosts: ["runner:127.0.1.1"]
  sysctls: {net.ipv4.tcp_max_tw_buckets: 0} # or a port that one job closed would be taken for the next
  mem_limit: ${ANTHILL_RUNNER_MEMORY:-8g}
  pids_limit: ${ANTHILL_RUNNER_PIDS:-4096}

x-attention: &attention
  <<: *hardened
  image: anthill-attention
  pull_policy: never # `embedding-model` builds it

x-castes: &castes
  type: bind
  source: ${ANTHILL_CASTES:-./config/castes.yaml}
  target: /etc/anthill/castes.yaml
  read_only: true
  bind: {create_host_path: false}

x-wiring: &wiring
  ANTHILL_LISTEN: 0.0.0.0
  ANTHILL_BIND: &bind ${ANTHILL_BIND:-127.0.0.1}
  ANTHILL_APPS_URL: &apps ${ANTHILL_APPS_URL:-http://localhost${TRAEFIK_HTTP_PORT:+:${TRAEFIK_HTTP_PORT}}}
  KERNEL_URL: http://kernel:8001
  GUARDIAN_URL: http://guardians:8002
  PROXY_URL: http://proxy:8003
  CELL_RUNTIME_URL: http://cell-runtime:8004
  MONITOR_URL: http://monitor:8005
  WEB_UI_URL: http://dashboard:8006
  ATTENTION_URL: http://attention:8007
  KERNEL_LOG_LEVEL:

x-caps: &caps
  ANTHILL_DAY_MAX_TOKENS:
  ANTHILL_DAY_MAX_USD:
  ANTHILL_STACK_MAX_TOKENS:
  ANTHILL_STACK_MAX_USD:
  OPENAI_MAX_TOKENS_PER_REQUEST:
  OPENAI_RATE_LIMIT_RPM:
  OPENAI_RATE_LIMIT_TPM:
  LIFE_MAX_TOKENS:
  ANTHILL_APPROVALS:

x-checked: &checked
  interval: 5s
  timeout: 10s
  start_period: 10m # an upper bound; on a busy machine, two minutes are too few

x-after-init: &after-init
  init: {condition: service_completed_successfully}

x-after-redis: &after-redis
  <<: *after-init
  redis: &healthy {condition: service_healthy}

services:
  init:
    <<: *service
    build:
      context: .
      dockerfile: infra/Dockerfile
      target: services
      args:
        BASE: ${ANTHILL_BASE_IMAGE:-python:3.11.16-slim-bookworm}
    command: [python, /opt/anthill/init.py, /]
    restart: "no"
    network_mode: none
    environment:
      <<: *caps # so that nothing starts if one is empty or not valid
      LIFE_API_SECRET:
    volumes: # This image has these folders, so new volumes get our user as their owner. `nocopy` keeps it so.
      - secret:/run/anthill/secret
      - redis-password:/run/anthill/redis
      - home:/var/lib/anthill
      - redis:/var/lib/redis
      - models:/var/lib/llama
      - embeddings:/var/lib/embeddings
      - qdrant:/var/lib/qdrant
      - prometheus:/var/lib/prometheus

  kernel:
    <<: *service
    command: [python, -m, anthill_kernel]
    mem_limit: 4g
    environment:
      <<: *wiring
      ANTHILL_SECRETS: /run/anthill/secret:/run/anthill/redis
      ANTHILL_RUNNER: /var/lib/anthill/run/runner.sock # not mounted here: it tells clients that this is Compose
      DNA_PATH: /etc/anthill/SKILLS.md
      ANTHILL_CITY: /etc/anthill/city.yaml
      ANTHILL_CASTES: /etc/anthill/castes.yaml
      ANTHILL_MCP_SERVERS: # not mounted here, since it holds tokens: it says that the guardians have one
      LIFE_API_SECRET:
      ANTHILL_MODEL_OUTAGE_WAIT:
      ANTHILL_MAX_COLONIES:
      ANTHILL_MIN_FREE_VRAM_MB:
      ANTHILL_RETENTION_DAYS:
      ANTHILL_APPROVALS:
      ANTHILL_APPROVAL_TIMEOUT:
      ANTHILL_WEBHOOK_SECRET:
      LIFE_MAX_TOKENS:
      MAX_POPULATION:
      MUTATION_MAGNITUDE:
      CELL_LOOP_INTERVAL:
      CELL_MAX_FAILURES:
      CELL_MAX_TOTAL_REPAIRS:
      CELL_API_PAUSE_BACKOFF:
      WISEOLDANT_MAX_SERVICES:
      NURSE_ALLOWLIST:
      WORKSPACE_DIR:
      MEMORY_DIR:
    volumes:
      - secret:/run/anthill/secret:ro
      - redis-password:/run/anthill/redis:ro
      - bodies:/var/lib/anthill/bodies
      - incoming:/var/lib/anthill/incoming
      - *castes
      - type: bind
        source: ${ANTHILL_CITY:-./config/city.yaml}
        target: /etc/anthill/city.yaml
        read_only: true
        bind: {create_host_path: false}
      - type: bind
        source: ${DNA_PATH:-./config/dna/SKILLS.md}
        target: /etc/anthill/SKILLS.md
        read_only: true
        bind: {create_host_path: false}
    networks: [control, store]
    depends_on: *after-redis
    healthcheck:
      <<: *checked
      test: [CMD, curl, -fsS, --noproxy, "*", "http://127.0.0.1:8001/health"]

  guardians:
    <<: *service
    command: [python, -m, anthill_guardians]
    mem_limit: 4g
    environment:
      <<: *wiring
      ANTHILL_SECRETS: /run/anthill/secret
      ANTHILL_RUNNER: /var/lib/anthill/run/runner.sock
      ANTHILL_INSTALLER: /var/lib/anthill/setup/installer.sock
      ANTHILL_MCP_SERVERS: /etc/anthill/mcp.yaml
      LIFE_API_SECRET:
      ANTHILL_CHECK_TIMEOUT:
      ANTHILL_SANDBOX_MEMORY_MB:
      ANTHILL_SANDBOX_DISK_MB:
      ANTHILL_SANDBOX_PROCESSES:
      ANTKING_TIMEOUT:
      ANTKING_MAX_OUTPUT:
      ANTKING_MAX_CPU_SECONDS:
      ANTKING_MAX_MEM_BYTES:
      WISEOLDANT_MAX_SERVICES:
      NURSE_ALLOWLIST:
      NURSE_TIMEOUT:
      NURSE_MAX_RESPONSE:
      ANTHILL_GIT_ALLOWLIST:
      ANTHILL_WEBHOOK_ALLOWLIST:
      WORKSPACE_DIR:
      MEMORY_DIR:
    volumes:
      - secret:/run/anthill/secret:ro
      - home:/var/lib/anthill
      - trees:/var/lib/anthill/trees
      - nests:/var/lib/anthill/nests
      - run:/var/lib/anthill/run
      - environments:/var/lib/anthill/environments
      - setup:/var/lib/anthill/setup
      - type: bind
        source: ${ANTHILL_MCP_SERVERS:-./config/mcp.yaml}
        target: /etc/anthill/mcp.yaml
        read_only: true
        bind: {create_host_path: false}
    networks: [control, nurse]
    extra_hosts: ["host.docker.internal:host-gateway"]
    depends_on:
      <<: *after-init
      runner: *healthy
      installer: *healthy
    healthcheck:
      <<: *checked
      test: [CMD, curl, -fsS, --noproxy, "*", "http://127.0.0.1:8002/health"]

  runner:
    <<: *sandbox
    build:
      context: .
      dockerfile: infra/Dockerfile
      target: runner
      args:
        BASE: ${ANTHILL_RUNNER_IMAGE:-${ANTHILL_BASE_IMAGE:-python:3.11.16-slim-bookworm}}
        PACKAGES: ${ANTHILL_RUNNER_PACKAGES:-}
    command: [python, -m, anthill_guardians.runner, /var/lib/anthill/run/runner.sock, --tmp, /tmp]
    deploy:
      replicas: ${ANTHILL_RUNNERS:-8}
    network_mode: none
    volumes:
      - /tmp
      - trees:/var/lib/anthill/trees
      - nests:/var/lib/anthill/nests
      - run:/var/lib/anthill/run
      - environments:/var/lib/anthill/environments:ro
    depends_on: *after-init
    healthcheck:
      <<: *checked
      test: [CMD, grep, -qF, runner.sock, /proc/net/unix]

  installer:
    <<: *sandbox
    command: [python, -m, anthill_guardians.runner, /var/lib/anthill/setup/installer.sock, --tmp, /tmp, --installer]
    deploy:
      replicas: ${ANTHILL_INSTALLERS:-2}
    environment: # set from other names, so that your shell's values, which may hold a password, stay out
      PIP_INDEX_URL: ${ANTHILL_PIP_MIRROR:-}
      npm_config_registry: ${ANTHILL_NPM_MIRROR:-}
    volumes:
      - /tmp
      - environments:/var/lib/anthill/environments
      - setup:/var/lib/anthill/setup
    networks: [setup]
    depends_on: *after-init
    healthcheck:
      <<: *checked
      test: [CMD, grep, -qF, installer.sock, /proc/net/unix]

  proxy:
    <<: *service
    extends: {file: infra/model-server.yml, service: "proxy${OPENAI_BASE_URL:+-for-your-server}"}
    command: [python, -m, anthill_proxy]
    environment:
      <<: [*wiring, *caps]
      ANTHILL_SECRETS: /run/anthill/secret:/run/anthill/redis
      LIFE_API_SECRET:
      ANTHILL_MODEL_WINDOW:
      ANTHILL_MODEL_SLOTS:
      ANTHILL_MODEL_PREFILL:
      ANTHILL_MODEL_TIMEOUT:
      ANTHILL_MODEL_IDLE_TIMEOUT:
      ANTHILL_MODELS: /etc/anthill/models.yaml
      ANTHILL_CASTES: /etc/anthill/castes.yaml
      CIRCUIT_BREAKER_THRESHOLD:
      CIRCUIT_BREAKER_COOLDOWN:
    volumes:
      - secret:/run/anthill/secret:ro
      - redis-password:/run/anthill/redis:ro
      - proxy-logs:/var/lib/anthill/logs
      - keys:/var/lib/anthill/keys
      - *castes
      - type: bind
        source: ${ANTHILL_MODELS:-./config/models.yaml}
        target: /etc/anthill/models.yaml
        read_only: true
        bind: {create_host_path: false}
    networks: [control, store, model]
    extra_hosts: ["host.docker.internal:host-gateway"]
    depends_on: *after-redis
    healthcheck:
      <<: *checked
      test: [CMD, curl, -fsS, --noproxy, "*", "http://127.0.0.1:8003/health"]

  cell-runtime:
    <<: *service
    command: [python, -m, anthill_cells]
    environment:
      <<: *wiring
      ANTHILL_SECRETS: /run/anthill/redis
    volumes: ["redis-password:/run/anthill/redis:ro"]
    networks: [control, store]
    depends_on: *after-redis
    healthcheck:
      <<: *checked
      test: [CMD, curl, -fsS, --noproxy, "*", "http://127.0.0.1:8004/health"]

  monitor:
    <<: *service
    command: [python, -m, anthill_monitor]
    environment:
      <<: *wiring
      ANTHILL_SECRETS: /run/anthill/secret
      LIFE_API_SECRET:
      MONITOR_CHECK_INTERVAL:
      MONITOR_HEALTH_THRESHOLD:
      MONITOR_REPAIR_THRESHOLD:
      MONITOR_STALL_SECONDS:
      DEAD_CLEANUP_SECONDS:
      MAX_POPULATION:
      CELL_MAX_FAILURES:
    volumes: ["secret:/run/anthill/secret:ro"]
    networks: [control]
    depends_on: *after-init
    healthcheck:
      <<: *checked
      test: [CMD, curl, -fsS, --noproxy, "*", "http://127.0.0.1:8005/health"]

  dashboard:
    <<: *service
    command: [python, -m, anthill_dashboard]
    environment:
      <<: *wiring
      ANTHILL_SECRETS: /run/anthill/secret
      LIFE_API_SECRET:
    volumes: ["secret:/run/anthill/secret:ro"]
    networks: [control]
    depends_on: *after-init
    healthcheck:
      <<: *checked
      test: [CMD, curl, -fsS, --noproxy, "*", "http://127.0.0.1:8006/health"]

  embedding-model:
    <<: *attention
    build:
      context: .
      dockerfile: infra/Dockerfile
      target: attention
      args:
        BASE: ${ANTHILL_BASE_IMAGE:-python:3.11.16-slim-bookworm}
        TORCH_WHEELS: ${ANTHILL_TORCH_WHEELS:-}
    command: [python, -m, anthill_attention.download]
    restart: "no"
    environment:
      ANTHILL_EMBEDDING_MODEL:
      HF_TOKEN:
      HF_ENDPOINT:
    volumes: ["embeddings:/var/lib/embeddings"]
    networks: [hub]
    depends_on: *after-init

  attention: # Nothing waits for it: colonies work without it.
    <<: *attention
    command: [python, -m, anthill_attention]
    mem_limit: 3g
    environment:
      <<: *wiring
      ANTHILL_SECRETS: /run/anthill/secret
      QDRANT_URL: http://qdrant:6333
      HF_HUB_OFFLINE: "1"
      LIFE_API_SECRET:
      ANTHILL_EMBEDDING_MODEL:
    volumes: ["secret:/run/anthill/secret:ro", "embeddings:/var/lib/embeddings:ro"]
    networks: [control, vectors]
    depends_on:
      <<: *after-init
      embedding-model: {condition: service_completed_successfully}
    healthcheck:
      <<: *checked
      test: [CMD, curl, -fsS, --noproxy, "*", "http://127.0.0.1:8007/health"]

  qdrant: # It has no key, because only `attention` shares its network.
    <<: *hardened
    image: qdrant/qdrant:v1.20.2
    command: [/qdrant/qdrant] # the image's script only adds a recovery mode
    mem_limit: 2g
    environment:
      QDRANT__TELEMETRY_DISABLED: "true"
      QDRANT__LOG_LEVEL: WARN
      QDRANT__STORAGE__SNAPSHOTS_PATH: /qdrant/storage/snapshots
      QDRANT_INIT_FILE_PATH: /tmp/initialized
    volumes: ["qdrant:/qdrant/storage:nocopy"]
    networks: [vectors]
    depends_on: *after-init
    healthcheck:
      <<: *checked
      test: [CMD, bash, -c, "exec 3<>/dev/tcp/127.0.0.1/6333"] # the image has no curl

  redis:
    <<: *hardened
    image: redis:8.2.9-bookworm
    # The image's script would load modules that we do not use. Ours repairs here, as a reboot does not run `init`.
    entrypoint: [sh, /etc/anthill/repair-redis.sh, /data, redis-server]
    command: [/run/anthill/redis/redis.conf, --dir, /data, --save, "", --appendonly, "yes", --appendfsync, always,
              --maxmemory-policy, noeviction, --loglevel, warning]
    mem_limit: ${REDIS_MEMORY:-4g}
    volumes:
      - redis-password:/run/anthill/redis:ro
      - redis:/data:nocopy
      - ./config/repair-redis.sh:/etc/anthill/repair-redis.sh:ro
    networks: [store]
    depends_on: *after-init
    healthcheck:
      <<: *checked
      test: [CMD-SHELL, 'REDISCLI_AUTH="$$(cat /run/anthill/redis/password)" redis-cli ping | grep -qx PONG']

  llama:
    <<: *hardened
    extends: {file: infra/model-server.yml, service: "llama${OPENAI_BASE_URL:+-for-your-server}"}
    image: ghcr.io/ggml-org/llama.cpp:server-b11176
    # Its slots share the context equally. With thinking on, it refuses a prefilled reply.
    command: --host 0.0.0.0 --port 8080 --no-webui --no-mmproj --reasoning off --cache-ram 1024
      -hf ${LLAMA_MODEL:-Qwen/Qwen2.5-Coder-1.5B-Instruct-GGUF:Q4_K_M} -np ${LLAMA_SLOTS:-4} -c ${LLAMA_CONTEXT:-32768}
    mem_limit: ${LLAMA_MEMORY:-6g}
    pids_limit: 2048
    environment:
      HOME: /tmp
      LLAMA_CACHE: /models
      HF_TOKEN:
      HF_ENDPOINT:
    volumes: ["models:/models:nocopy"]
    networks: [model]
    depends_on: *after-init
    healthcheck:
      <<: *checked
      test: [CMD, curl, -fsS, --noproxy, "*", "http://127.0.0.1:8080/health"]
      start_period: 2h # time to download the model

  welcome:
    <<: *service
    command: [python, /opt/anthill/welcome.py]
    restart: "no"
    network_mode: none
    env_file: [{path: .env, required: false}] # to report a misspelt setting
    environment:
      OPENAI_API_KEY: "" # It has no use for the secrets in that file.
      LIFE_API_SECRET: ""
      ANTHILL_WEBHOOK_SECRET: ""
      HF_TOKEN: ""
      ANTHILL_BIND: *bind
      ANTHILL_APPS_URL: *apps
      OPENAI_BASE_URL:
      HAS_KEY: ${OPENAI_API_KEY:+yes}
      ANTHILL_SECRETS: /run/anthill/secret
    volumes: ["secret:/run/anthill/secret:ro"] # to sign the farm's link
    depends_on:
      {kernel: *healthy, guardians: *healthy, proxy: *healthy, cell-runtime: *healthy, monitor: *healthy, dashboard: *healthy}

  traefik:
    <<: *hardened
    image: traefik:v3.7.17
    command: [traefik, --configFile=/etc/traefik/traefik.yml]
    volumes: ["./infra/traefik:/etc/traefik:ro"]
    networks: [control, edge]
    ports:
      - {host_ip: *bind, published: "8001", target: 8001}
      - {host_ip: *bind, published: "8002", target: 8002}
      - {host_ip: *bind, published: "8003", target: 8003}
      - {host_ip: *bind, published: "8004", target: 8004}
      - {host_ip: *bind, published: "8005", target: 8005}
      - {host_ip: *bind, published: "8006", target: 8006}
      - {host_ip: *bind, published: "8007", target: 8007}
      - {host_ip: *bind, published: "${TRAEFIK_HTTP_PORT:-80}", target: 8008}
    depends_on:
      welcome: {condition: service_completed_successfully} # so a port that is open has a service behind it
    healthcheck:
      <<: *checked
      test: [CMD, traefik, healthcheck, --configFile=/etc/traefik/traefik.yml]

  diag:
    <<: *service
    profiles: [diag]
    entrypoint: [anthill, diag]
    restart: "no"
    environment:
      <<: *wiring
      ANTHILL_SECRETS: /run/anthill/secret
      ANTHILL_URL: http://kernel:8001
      LIFE_API_SECRET:
    volumes: ["secret:/run/anthill/secret:ro"]
    networks: [control]

  prometheus:
    <<: *hardened
    profiles: [prometheus]
    image: prom/prometheus:v3.13.3
    command: [--config.file=/etc/prometheus/prometheus.yml, --storage.tsdb.path=/prometheus,
              --storage.tsdb.retention.size=2GB, --web.external-url=/prometheus/]
    volumes: ["./infra/prometheus:/etc/prometheus:ro", "secret:/run/anthill/secret:ro", "prometheus:/prometheus:nocopy"]
    networks: [control]
    depends_on: *after-init
    healthcheck:
      <<: *checked
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/prometheus/-/ready"]

networks:
  control: {internal: true}
  store: {internal: true}
  vectors: {internal: true}
  edge: # Publishing a port needs a network that is not internal. Without masquerading, nothing can get out.
    driver_opts: {com.docker.network.bridge.enable_ip_masquerade: "false"}
  # Four networks with outside access, isolated from each other.
  hub:
  model:
  nurse:
  setup:

volumes:
  secret:
  redis-password:
  redis:
  bodies:
  home:
  nests:
  environments:
  trees:
  incoming:
  run:
  setup:
  proxy-logs:
  keys:
  models:
  embeddings:
  qdrant:
  prometheus:

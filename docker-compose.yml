# `docker compose up --build` runs the app alone. docs/deploying.md describes the profiles.

x-footnoter: &footnoter
  build: .
  init: true
  restart: unless-stopped
  # Longer than FOOTNOTER_DRAIN_SECONDS.
  stop_grace_period: 45s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  extra_hosts: ["host.docker.internal:host-gateway"]

x-settings: &settings
  env_file:
    - path: .env
      required: false

# These outrank .env, whose folders are the host's.
x-environment: &environment
  FOOTNOTER_DATA_DIR: /data
  FOOTNOTER_CACHE_DIR: /cache/footnoter
  FOOTNOTER_AUTH: accounts
  OLLAMA_HOST: ${FOOTNOTER_COMPOSE_OLLAMA_HOST:-http://ollama:11434}

x-shared: &shared
  FOOTNOTER_DATABASE_URL: postgresql://footnoter:${POSTGRES_PASSWORD:-}@postgres:5432/footnoter
  FOOTNOTER_STORAGE_URL: ${FOOTNOTER_STORAGE_URL:-file:///files}

x-ready: &ready
  test: [CMD, python, -c, "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/health/ready'); exit(c.getresponse().status != 200)"]
  interval: 10s
  timeout: 5s
  start_period: 60s

x-tool-server: &tool-server
  <<: *footnoter
  profiles: [tools]
  environment:
    FOOTNOTER_TOOL_SECRET: ${FOOTNOTER_TOOL_SECRET:-}
  volumes: ["bookings:/data"]

services:
  footnoter:
    <<: [*footnoter, *settings]
    command: [footnoter, serve, --host, 0.0.0.0]
    environment: *environment
    ports: ["${FOOTNOTER_COMPOSE_ADDRESS:-127.0.0.1:8000}:8000"]
    volumes: ["data:/data", "cache:/cache"]
    healthcheck: *ready

  ollama:
    profiles: [ollama]
    image: ollama/ollama:0.24.0
    restart: unless-stopped
    volumes: ["ollama:/root/.ollama"]
    healthcheck:
      test: [CMD, ollama, list]
      interval: 10s

  travel:
    <<: *tool-server
    command: [footnoter, tool-server, travel, --host, 0.0.0.0]
    healthcheck:
      test: [CMD, python, -c, "import socket; socket.create_connection(('127.0.0.1', 8001))"]
      interval: 10s

  party:
    <<: *tool-server
    command: [footnoter, tool-server, party, --host, 0.0.0.0]
    healthcheck:
      test: [CMD, python, -c, "import socket; socket.create_connection(('127.0.0.1', 8002))"]
      interval: 10s

  postgres:
    profiles: [scaled]
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_USER: footnoter
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, footnoter]
      interval: 5s

  server:
    <<: [*footnoter, *settings]
    profiles: [scaled]
    scale: 2
    command: [footnoter, serve, --host, 0.0.0.0]
    environment:
      <<: [*environment, *shared]
      # Its port is not published, so only the proxy can set these headers.
      FORWARDED_ALLOW_IPS: "*"
    volumes: ["files:/files", "cache:/cache"]
    depends_on:
      postgres: { condition: service_healthy }
    healthcheck: *ready

  worker:
    <<: [*footnoter, *settings]
    profiles: [scaled]
    command: [footnoter, worker, --port, "8000"]
    environment:
      <<: [*environment, *shared]
    volumes: ["files:/files", "cache:/cache"]
    depends_on:
      postgres: { condition: service_healthy }
    healthcheck: *ready

  proxy:
    profiles: [scaled]
    image: nginxinc/nginx-unprivileged:1.28-alpine
    restart: unless-stopped
    ports: ["${FOOTNOTER_COMPOSE_ADDRESS:-127.0.0.1:8000}:8080"]
    volumes:
      - ./deploy/nginx/scaled.conf:/etc/nginx/conf.d/default.conf:ro
      - ./deploy/nginx/footnoter-proxy.conf:/etc/nginx/footnoter-proxy.conf:ro
    depends_on:
      server: { condition: service_healthy, restart: true }
      worker: { condition: service_started }
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8080/health/ready"]
      interval: 10s

volumes:
  data:
  cache:
  ollama:
  bookings:
  postgres:
  files:

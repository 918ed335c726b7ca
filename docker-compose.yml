# Watchbill and Temporal on one PostgreSQL. docs/running.md has the steps.
name: watchbill

x-password: &password ${POSTGRES_PASSWORD:?Put a password of letters and digits in .env}

# Built under each service's own name, so that no image of the same name is ever pulled. The layers are shared.
x-watchbill: &watchbill
  build: .
  init: true

x-database: &database
  DATABASE_URL: postgres://watchbill:${POSTGRES_PASSWORD:?}@postgres:5432/watchbill

x-replica: &replica
  <<: *watchbill
  restart: unless-stopped
  # A replica gives its work 20 s to finish.
  stop_grace_period: 30s
  depends_on:
    migrate: { condition: service_completed_successfully }
    temporal-namespace: { condition: service_completed_successfully }
  environment:
    <<: *database
    TEMPORAL_ADDRESS: temporal:7233
    # Docker can inject the host's proxy variables, and the proxy cannot resolve a service name.
    no_grpc_proxy: temporal
    # For links in the dashboard, so it is the address that a browser reaches.
    WATCHBILL_TEMPORAL_UI_URL: ${WATCHBILL_TEMPORAL_UI_URL:-http://127.0.0.1:8233}
    # Passed on when they are set.
    ROUTING_ONE_OF_US:
    WATCHBILL_LOG_LEVEL:
    WATCHBILL_ROUTER_MODEL:
    WATCHBILL_CHIEF_MODEL:
    WATCHBILL_TOPICS:
    GITHUB_TOKEN:
    GITHUB_API_URL:
    ANTHROPIC_API_KEY:
    ANTHROPIC_BASE_URL:
    OPENAI_API_KEY:
    OPENAI_BASE_URL:
    TELEGRAM_BOT_TOKEN:
    SLACK_BOT_TOKEN:
    SLACK_APP_TOKEN:
    DISCORD_BOT_TOKEN:
    WATCHBILL_GITHUB_TOKEN:
    WATCHBILL_GITHUB_API_URL:
    WATCHBILL_ANTHROPIC_API_KEY:
    WATCHBILL_ANTHROPIC_BASE_URL:
    WATCHBILL_OPENAI_API_KEY:
    WATCHBILL_OPENAI_BASE_URL:
    WATCHBILL_TELEGRAM_BOT_TOKEN:
    WATCHBILL_SLACK_BOT_TOKEN:
    WATCHBILL_SLACK_APP_TOKEN:
    WATCHBILL_DISCORD_BOT_TOKEN:

services:
  migrate:
    <<: *watchbill
    command: [watchbill, migrate]
    depends_on:
      postgres: { condition: service_healthy }
    environment: *database
    healthcheck: { disable: true }

  server:
    <<: *replica
    command: [watchbill, server]
    ports: ["127.0.0.1:${WATCHBILL_PORT:-7420}:7420"]

  worker:
    <<: *replica
    command: [watchbill, worker]
    scale: ${WATCHBILL_WORKERS:-2}

  postgres:
    image: postgres:18
    restart: unless-stopped
    command: postgres -c max_connections=200
    environment:
      POSTGRES_USER: watchbill
      POSTGRES_PASSWORD: *password
    # The image keeps its data in a subdirectory for each major version, and refuses a volume that another one wrote.
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      # Over TCP, because the server that the image runs during its first set-up answers only on the socket.
      test: pg_isready --host 127.0.0.1 --username watchbill
      interval: 2s
      start_period: 60s

  temporal-schema:
    image: &admin-tools temporalio/admin-tools:1.32.2
    depends_on:
      postgres: { condition: service_healthy }
    environment:
      SQL_PASSWORD: *password
    entrypoint: [/bin/sh, -euc]
    command:
      - |
        migrate() {
          tool="temporal-sql-tool --plugin postgres12 --ep postgres -p 5432 -u watchbill --db $$1"
          $$tool create
          $$tool setup-schema -v 0.0
          $$tool update-schema -d "/etc/temporal/schema/postgresql/v12/$$2/versioned"
        }
        migrate temporal temporal
        migrate temporal_visibility visibility

  temporal:
    image: temporalio/server:1.32.2
    restart: unless-stopped
    depends_on:
      temporal-schema: { condition: service_completed_successfully }
    environment:
      DB: postgres12
      DB_PORT: 5432
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: watchbill
      POSTGRES_PWD: *password
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/dynamic-config.yaml
    configs:
      - { source: temporal-dynamic-config, target: /etc/temporal/dynamic-config.yaml }
    ports: ["127.0.0.1:7233:7233"]
    healthcheck:
      test: nc -z 127.0.0.1 7233
      interval: 2s
      start_period: 60s

  temporal-namespace:
    image: *admin-tools
    depends_on:
      temporal: { condition: service_healthy }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    entrypoint: [/bin/sh, -euc]
    command:
      # The port opens a little before the server can answer.
      - |
        for attempt in $$(seq 30); do
          temporal operator namespace describe --namespace default && exit
          temporal operator namespace create --namespace default || sleep 2
        done
        exit 1

  temporal-ui:
    image: temporalio/ui:2.56.4
    restart: unless-stopped
    depends_on:
      temporal: { condition: service_healthy }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    ports: ["127.0.0.1:8233:8080"]
    healthcheck:
      test: nc -z 127.0.0.1 8080
      interval: 5s
      start_period: 60s

configs:
  temporal-dynamic-config:
    # Timers under a second, and no pause before a workflow id is used again.
    content: |
      history.timerProcessorMaxTimeShift: [{ value: 10ms }]
      history.workflowIdReuseMinimalInterval: [{ value: 0s }]

volumes:
  postgres:

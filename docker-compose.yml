# Needs POSTGRES_PASSWORD (letters and digits) and BUYCAST_API_KEY, from the environment or a .env file.
x-buycast: &buycast
  build:
    context: .
    args:
      INSTALL: ".[dask]"
  environment: &environment
    BUYCAST_DATABASE_URL: postgresql://buycast:${POSTGRES_PASSWORD:?choose a password}@postgres/buycast
  volumes:
    - data:/data
  depends_on:
    postgres:
      condition: service_healthy
  init: true
  restart: unless-stopped
  stop_grace_period: 35s

x-no-port: &no-port
  healthcheck:
    disable: true

services:
  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: buycast
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "buycast"]
      interval: 3s
      retries: 20
    restart: unless-stopped

  api:
    <<: *buycast
    command: ["buycast", "serve", "--host", "0.0.0.0", "--no-worker"]
    environment:
      <<: *environment
      BUYCAST_API_KEY: ${BUYCAST_API_KEY:?choose an admin key}
    ports:
      - "127.0.0.1:8000:8000"

  worker:
    <<: [*buycast, *no-port]
    command: ["buycast", "worker"]
    environment:
      <<: *environment
      BUYCAST_DASK_ADDRESS: ${BUYCAST_DASK_ADDRESS:-}

  # BUYCAST_DASK_ADDRESS=tcp://dask-scheduler:8786 docker compose --profile dask up
  dask-scheduler:
    <<: [*buycast, *no-port]
    profiles: [dask]
    command: ["dask", "scheduler", "--no-dashboard"]

  dask-worker:
    <<: [*buycast, *no-port]
    profiles: [dask]
    command: ["dask", "worker", "tcp://dask-scheduler:8786", "--no-dashboard"]
    deploy:
      replicas: 2

volumes:
  data:
  postgres:

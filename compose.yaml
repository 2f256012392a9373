# Production mode on one machine. See docs/deploying.md.
name: planloom

x-planloom: &planloom
  build: .
  init: true
  restart: unless-stopped
  # Longer than the 25 s that a worker may take to hand its work over.
  stop_grace_period: 40s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # Everything in this file reaches the servers, so any other variable can go there too.
  env_file: [{path: planloom.env, required: false}]
  environment:
    DATABASE_URL: postgres://planloom:${DATABASE_PASSWORD:?put it in .env}@postgres/planloom
    REDIS_URL: redis://redis/0
    PLANLOOM_SECRET_KEY: ${PLANLOOM_SECRET_KEY:?put it in .env}
    # The network's gateway, which is where a proxy on this machine appears to come from.
    FORWARDED_ALLOW_IPS: 172.29.0.1
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/readyz')"]
    interval: 10s
    start_period: 30s
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_started}

services:
  migrate:
    <<: *planloom
    command: [migrate]
    restart: "no"
    healthcheck: {disable: true}
    depends_on:
      postgres: {condition: service_healthy}

  web:
    <<: *planloom
    ports: ["127.0.0.1:8000:8000"]

  worker:
    <<: *planloom
    command: [worker, --queues, chats, --host, 0.0.0.0, --port, "8000"]

  notebooks:
    <<: *planloom
    command: [worker, --queues, notebooks, --host, 0.0.0.0, --port, "8000"]
    # The sandbox makes user namespaces and mounts /proc, which Docker's default profiles forbid.
    security_opt: ["no-new-privileges:true", seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put it in .env}
      DATABASE_PASSWORD: ${DATABASE_PASSWORD:?put it in .env}
    configs: [{source: role, target: /docker-entrypoint-initdb.d/role.sql}]
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, which stays closed until the role has been made.
      test: [CMD, pg_isready, --host=127.0.0.1]
      interval: 2s
      retries: 30

  redis:
    image: valkey/valkey:8
    restart: unless-stopped
    command: [valkey-server, --save, "", --appendonly, "no"]

configs:
  role:
    content: |
      \getenv password DATABASE_PASSWORD
      CREATE ROLE planloom LOGIN NOSUPERUSER NOBYPASSRLS PASSWORD :'password';
      CREATE DATABASE planloom OWNER planloom;

networks:
  default:
    ipam:
      config: [{subnet: 172.29.0.0/24, gateway: 172.29.0.1}]

volumes:
  database:

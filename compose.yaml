# Workcrib for a team, behind TLS. See docs/team.md.
services:
  proxy:
    image: caddy:2.10
    command: ["caddy", "reverse-proxy", "--from", "${WORKCRIB_DOMAIN:?}", "--to", "workcrib:8765"]
    ports: ["80:80", "443:443"]
    volumes: ["certificates:/data"]
    depends_on: [workcrib]
    restart: unless-stopped

  workcrib:
    build: .
    command: ["serve", "--host", "0.0.0.0", "--allowed-host", "${WORKCRIB_DOMAIN:?}"]
    environment:
      WORKCRIB_DATABASE_URL: postgresql://workcrib:${POSTGRES_PASSWORD:?}@database/workcrib
      WORKCRIB_TIMEZONE: ${WORKCRIB_TIMEZONE:-UTC}
    deploy:
      replicas: 2
    depends_on:
      database:
        condition: service_healthy
    restart: unless-stopped

  database:
    image: postgres:17
    environment:
      POSTGRES_USER: workcrib
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["store:/var/lib/postgresql/data"]
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "workcrib"]
      interval: 5s
    restart: unless-stopped

volumes:
  certificates:
  store:

# ARTICLES=/path/to/articles DATA=/path/to/data docker compose -f infra/compose.yaml up -d --build
# The corpus appears in $DATA/corpus, and Prefect's UI at http://127.0.0.1:4200.
name: newsmill

x-service: &service
  image: newsmill
  pull_policy: never
  # Whoever may read $ARTICLES and write to $DATA.
  user: ${OWNER:-1000:1000}
  init: true
  restart: unless-stopped

# The driver and the workers must see these under the same names.
x-articles: &articles ${ARTICLES:?Set ARTICLES to the folder with the sources}:/srv/articles:ro
x-data: &data ${DATA:?Set DATA to a folder for the corpus}:/var/lib/newsmill

services:
  prefect:
    <<: *service
    build:
      context: ..
      dockerfile: infra/Dockerfile
    command: prefect server start --host 0.0.0.0 --port 4200
    environment:
      PREFECT_UI_API_URL: /api
      PREFECT_UI_STATIC_DIRECTORY: /var/lib/prefect/ui
      PREFECT_SERVER_CORS_ALLOWED_ORIGINS: http://127.0.0.1:4200
    ports: ["127.0.0.1:4200:4200"]
    volumes: ["prefect:/var/lib/prefect"]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as r; r.urlopen("http://127.0.0.1:4200/api/health")
      interval: 10s
      start_period: 3m

  # Its port is not published: whoever reaches it can run code on the workers.
  scheduler:
    <<: *service
    command: dask scheduler --host 0.0.0.0 --port 8786 --no-dashboard
    depends_on: [prefect]

  worker:
    <<: *service
    # Docker restarts a worker, so Dask need not.
    command: dask worker tcp://scheduler:8786 --nthreads 1 --no-nanny --memory-limit 0 --no-dashboard
    volumes: [*articles, *data]
    depends_on: [scheduler]
    deploy:
      replicas: ${WORKERS:-4}

  flow:
    <<: *service
    command: >-
      newsmill serve --config /etc/newsmill/settings.toml
      --cron "${CRON:-30 3 * * *}" --timezone ${TZ:-UTC}
      --runner dask --scheduler tcp://scheduler:8786
    environment:
      PREFECT_API_URL: http://prefect:4200/api
      PREFECT_UI_URL: http://127.0.0.1:4200
    stop_grace_period: 20s
    volumes: [*articles, *data, "./settings.toml:/etc/newsmill/settings.toml:ro"]
    depends_on:
      prefect: {condition: service_healthy}
      worker: {condition: service_started}

volumes:
  prefect:

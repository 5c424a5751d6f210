# One image for the driver, the Dask scheduler and workers, and Prefect's server.
# From the checkout: docker build -f infra/Dockerfile -t newsmill .
FROM python:3.11-slim

ARG EXTRAS=dask,japanese,s3
COPY pyproject.toml constraints.txt README.md LICENSE /src/
COPY flows /src/flows
COPY sql /src/sql
COPY transforms /src/transforms
RUN pip install --no-cache-dir --constraint /src/constraints.txt "/src[${EXTRAS}]" && rm -r /src

# Open to any user id, since that must match the owner of the mounted folders.
RUN install -d -m 1777 /var/lib/prefect
ENV HOME=/tmp USER=newsmill PREFECT_HOME=/var/lib/prefect
ENV DO_NOT_TRACK=1 PREFECT_SERVER_ANALYTICS_ENABLED=false
USER 1000:1000
WORKDIR /tmp
CMD ["newsmill", "--help"]

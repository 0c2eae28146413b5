# The image for schedulers and workers. Build it from the top of the checkout, with the
# client's Python and Dask:
#
#   pip freeze --exclude-editable --exclude dask-seqclust > constraints.txt
#   docker build -f cluster_configs/Dockerfile --build-arg PYTHON=3.11 -t IMAGE .
ARG PYTHON=3.11
FROM python:${PYTHON}-slim

ARG EXTRAS=s3,gateway
COPY pyproject.toml README.md LICENSE constraints.tx[t] /source/
COPY dask_seqclust /source/dask_seqclust
RUN touch /source/constraints.txt \
    && pip install --no-cache-dir --constraint /source/constraints.txt "/source[${EXTRAS}]" \
    && rm -r /source \
    && useradd --create-home --uid 1000 dask

USER 1000
WORKDIR /home/dask
# Dask supplies the parallelism, and a task should outlive a few lost machines.
ENV POLARS_MAX_THREADS=1 \
    DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES=10
CMD ["dask", "seqclust", "--help"]

FROM python:3.11-slim-bookworm

# LightGBM needs OpenMP.
RUN apt-get update && apt-get install -y --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/*

# For example ".[dask]".
ARG INSTALL=.
WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY app app
COPY models models
COPY migrations migrations
RUN pip install --no-cache-dir --constraint constraints.txt "$INSTALL"

RUN useradd --create-home --uid 10001 buycast && install -d -o buycast -m 700 /data
USER buycast
WORKDIR /data
ENV BUYCAST_DATA_DIR=/data NUMBA_CACHE_DIR=/data/compiled
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=15s --start-period=30s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/readyz', timeout=5)"]
CMD ["buycast", "serve", "--host", "0.0.0.0"]

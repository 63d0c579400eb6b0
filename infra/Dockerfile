# Two images: "slim" for every service but transr, and "torch", which adds PyTorch for the CPU.
FROM python:3.11-slim AS build-slim
RUN pip install --no-cache-dir uv && uv venv /opt/rosewire
ENV VIRTUAL_ENV=/opt/rosewire UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1
COPY . /source
RUN echo torch > /excluded.txt && uv pip install --excludes /excluded.txt '/source[alerts]'

FROM build-slim AS build-torch
RUN uv pip install --torch-backend cpu /source

FROM python:3.11-slim AS runtime
RUN useradd --uid 10001 --home-dir /data --create-home rosewire
ENV PATH=/opt/rosewire/bin:$PATH \
    HOME=/data \
    NUMBA_CACHE_DIR=/data/kernels \
    ROSEWIRE_SERVICE_DATA_DIR=/data \
    ROSEWIRE_SERVICE_MONITOR_HOST=0.0.0.0 \
    ROSEWIRE_SERVICE_MONITOR_PORT=9464
USER 10001
WORKDIR /data
HEALTHCHECK --interval=15s --timeout=10s --start-period=3m \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:9464/health')"]
ENTRYPOINT ["rosewire"]

FROM runtime AS torch
COPY --from=build-torch /opt/rosewire /opt/rosewire

FROM runtime AS slim
COPY --from=build-slim /opt/rosewire /opt/rosewire

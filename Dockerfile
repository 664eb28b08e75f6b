FROM python:3.11-slim

# llama.cpp needs OpenMP.
RUN apt-get update && apt-get install -y --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/*
RUN --mount=target=/source pip install --no-cache-dir --constraint /source/requirements.txt /source

RUN useradd --create-home footnoter && install -d -o footnoter /data /cache
USER footnoter
WORKDIR /home/footnoter
ENV FOOTNOTER_DATA_DIR=/data FOOTNOTER_CACHE_DIR=/cache/footnoter HF_HOME=/cache/huggingface
CMD ["footnoter", "serve"]

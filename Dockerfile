FROM python:3.11-slim AS app

# llama.cpp needs OpenMP. bubblewrap works only with deploy/bubblewrap.yml.
RUN apt-get update && apt-get install -y --no-install-recommends bubblewrap libgomp1 && rm -rf /var/lib/apt/lists/*
RUN --mount=target=/source pip install --no-cache-dir --constraint /source/requirements.txt /source

RUN useradd --create-home --uid 1000 footnoter && install -d -o footnoter /data /cache /files
USER 1000
WORKDIR /home/footnoter
ENV FOOTNOTER_DATA_DIR=/data FOOTNOTER_CACHE_DIR=/cache/footnoter HF_HOME=/cache/huggingface
EXPOSE 8000
CMD ["footnoter", "serve"]

# For deploy/docker-socket.yml.
FROM app AS with-docker
COPY --from=docker:28-cli /usr/local/bin/docker /usr/local/bin/docker

# The last stage is the one that `docker build` makes.
FROM app

# Runs custom tools in containers of their own. Whoever controls the app then controls the host.
#   docker build -t footnoter-sandbox -f Dockerfile.sandbox .
#   DOCKER_GID=$(stat -c %g /var/run/docker.sock) docker compose -f docker-compose.yml -f deploy/docker-socket.yml up
services:
  footnoter: &with-socket
    build: { context: ., target: with-docker }
    group_add: ["${DOCKER_GID:?the group of /var/run/docker.sock}"]
    environment:
      FOOTNOTER_SANDBOX: docker
    volumes: ["/var/run/docker.sock:/var/run/docker.sock"]
  server: *with-socket

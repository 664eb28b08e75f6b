services:
  footnoter:
    build: .
    # Without accounts the server binds to loopback only, which a published port can't reach.
    network_mode: host
    init: true
    restart: unless-stopped
    env_file:
      - path: .env
        required: false
    # These outrank .env, whose folders are the host's.
    environment:
      FOOTNOTER_DATA_DIR: /data
      FOOTNOTER_CACHE_DIR: /cache/footnoter
    volumes:
      - data:/data
      - cache:/cache

volumes:
  data:
  cache:

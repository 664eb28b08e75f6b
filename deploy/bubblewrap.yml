# Lets bubblewrap make namespaces in the app's container, for custom tools. It loosens the container itself.
#   docker compose -f docker-compose.yml -f deploy/bubblewrap.yml up
services:
  footnoter: &loosened
    security_opt: ["seccomp=unconfined", "apparmor=unconfined", "systempaths=unconfined"]
  server: *loosened

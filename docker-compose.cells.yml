# Lets cell runtimes on other hosts join; docs/scaling.md explains it.
#   docker compose -f docker-compose.yml -f docker-compose.cells.yml up
x-bind: &bind ${ANTHILL_BIND:?set it to the address of this machine on a private network}

services:
  redis:
    networks: [store, queue]
    ports:
      - {host_ip: *bind, published: "8009", target: 6379}

networks:
  queue: # Like `edge`: it allows a published port, and has no outside access.
    driver_opts: {com.docker.network.bridge.enable_ip_masquerade: "false"}

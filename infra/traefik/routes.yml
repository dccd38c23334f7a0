# One port for each service. Traefik passes Host on, which the services check, and does not buffer event streams.
http:
  routers:
    kernel: {entryPoints: [kernel], rule: PathPrefix(`/`), service: kernel}
    colonies: # so that `anthill run` survives a restart of the kernel, and does not get 502
      entryPoints: [kernel]
      rule: PathPrefix(`/api/v1/`) && Method(`GET`)
      middlewares: [wait-for-restart]
      service: kernel
    guardians: {entryPoints: [guardians], rule: PathPrefix(`/`), service: guardians}
    proxy: {entryPoints: [proxy], rule: PathPrefix(`/`), service: proxy}
    cell-runtime: {entryPoints: [cell-runtime], rule: PathPrefix(`/`), service: cell-runtime}
    monitor: {entryPoints: [monitor], rule: PathPrefix(`/`), service: monitor}
    dashboard: {entryPoints: [dashboard], rule: PathPrefix(`/`), service: dashboard}
    attention: {entryPoints: [attention], rule: PathPrefix(`/`), service: attention}
    apps: {entryPoints: [apps], rule: PathPrefix(`/`), service: apps}
    prometheus:
      entryPoints: [monitor]
      # The monitor does not see this request's Host, so names that a web page could point here are refused now.
      rule: PathPrefix(`/prometheus`) && HostRegexp(`^([\w-]+|[\d.]+|[\da-f.]*:[\da-f:.]+)$`)
      middlewares: [may-read-metrics]
      service: prometheus

  middlewares:
    wait-for-restart:
      retry: {attempts: 60, initialInterval: 1s}
    may-read-metrics:
      forwardAuth:
        address: http://monitor:8005/metrics
        authRequestHeaders: [Authorization, X-Life-Secret]
        trustForwardHeader: false
        maxResponseBodySize: 1048576

  serversTransports:
    fresh: {maxIdleConnsPerHost: -1} # a request that was written to a dead connection is not retried

  services:
    kernel: {loadBalancer: {servers: [url: "http://kernel:8001"], serversTransport: fresh}}
    guardians: {loadBalancer: {servers: [url: "http://guardians:8002"]}}
    proxy: {loadBalancer: {servers: [url: "http://proxy:8003"]}}
    cell-runtime: {loadBalancer: {servers: [url: "http://cell-runtime:8004"]}}
    monitor: {loadBalancer: {servers: [url: "http://monitor:8005"]}}
    dashboard: {loadBalancer: {servers: [url: "http://dashboard:8006"]}}
    attention: {loadBalancer: {servers: [url: "http://attention:8007"]}}
    apps: {loadBalancer: {servers: [url: "http://guardians:8008"]}}
    prometheus: {loadBalancer: {servers: [url: "http://prometheus:9090"]}}

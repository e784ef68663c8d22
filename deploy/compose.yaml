# One Linux machine with a public address. Media needs the host's network, so every service is on it, and what is not
# for the outside binds to loopback.
name: voice-agent

x-service: &service
  network_mode: host
  restart: unless-stopped
  # Docker's default keeps every line for ever.
  logging: {driver: local}

x-ours: &ours
  <<: *service
  build: {context: .., dockerfile: deploy/Dockerfile}
  init: true
  env_file: .env
  environment: &settings
    DATABASE_URL: postgresql://${POSTGRES_LOGIN:-voice:${POSTGRES_PASSWORD:?}}@127.0.0.1:5432/voice
    LIVEKIT_URL: ws://127.0.0.1:7880
    VOICE_AGENT_SECRET_KEY: ${VOICE_AGENT_SECRET_KEY:?}
    VOICE_AGENT_CONSOLE_PORT: "7800"
    VOICE_AGENT_GATEWAY_PORT: "7810"
    VOICE_AGENT_CONSOLE_URL: https://${CONSOLE_HOST:?}
    VOICE_AGENT_LIVEKIT_PUBLIC_URL: wss://${LIVEKIT_HOST:?}
  depends_on:
    postgres: {condition: service_healthy}
    livekit: {condition: service_started}

x-worker: &worker
  <<: *ours
  # It starts a model server beside itself, for the local voice.
  command: [worker]
  # It lets its calls finish, and what they pass through stops only after it.
  stop_grace_period: 31m
  depends_on:
    postgres: {condition: service_healthy}
    sip: {condition: service_started}
    gateway: {condition: service_started}
    router: {condition: service_started}
  healthcheck:
    test:
      - CMD
      - python
      - -c
      - from os import environ as e; from urllib.request import urlopen; urlopen(f"http://127.0.0.1:{e['VOICE_AGENT_WORKER_PORT']}/healthz")
    interval: 10s
    start_period: 2m

services:
  postgres:
    <<: *service
    image: pgvector/pgvector:pg18
    command: [postgres, -c, listen_addresses=127.0.0.1]
    environment:
      POSTGRES_USER: voice
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
      # The image would let loopback in without a password, and here that is the whole machine.
      POSTGRES_INITDB_ARGS: --auth-host=scram-sha-256
    # Docker's 64 MB are too few for parallel queries and index builds.
    shm_size: 1gb
    volumes: [postgres:/var/lib/postgresql]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=voice]
      interval: 5s
      retries: 12

  # It saves nothing: the runner makes the trunks again from Postgres.
  redis:
    <<: *service
    image: redis:8
    command: [redis-server, --bind, 127.0.0.1, --save, "", --requirepass, "${REDIS_PASSWORD:?}"]

  # It keeps TURN from the machine's other services. It stays up only so that Docker starts it again after a reboot.
  firewall:
    <<: *service
    build: {context: .., dockerfile: deploy/Dockerfile, target: firewall}
    init: true
    cap_add: [NET_ADMIN]
    entrypoint: [sh, /start-firewall.sh, tail]
    command: [-f, /dev/null]
    volumes: [./start-firewall.sh:/start-firewall.sh:ro]
    environment:
      PUBLIC_IP: ${PUBLIC_IP:?}

  livekit:
    <<: *service
    image: livekit/livekit-server:v1.13.5
    depends_on: [redis, firewall]
    # On SIGTERM it waits for its rooms to empty, as the bridge does for its calls.
    stop_grace_period: 31m
    entrypoint: [sh, /start-livekit.sh, /livekit-server]
    volumes: [./start-livekit.sh:/start-livekit.sh:ro]
    environment:
      PUBLIC_IP: ${PUBLIC_IP:?}
      LIVEKIT_KEYS: '${LIVEKIT_API_KEY:?}: "${LIVEKIT_API_SECRET:?}"'
      LIVEKIT_CONFIG: |
        port: 7880
        bind_addresses: [127.0.0.1]
        redis: {address: "127.0.0.1:6379", password: "${REDIS_PASSWORD:?}"}
        rtc:
          udp_port: 7882
          tcp_port: 7881
          node_ip: ${PUBLIC_IP:?}
          use_external_ip: false
          use_ice_lite: true
          # Our TURN server answers here. Without an entry, clients can be sent to public STUN servers.
          stun_servers: ["${PUBLIC_IP:?}:3478"]
        turn:
          enabled: true
          udp_port: 3478
          # Clients are told port 443 of this name, where the router ends TLS.
          domain: ${TURN_HOST:?add a third name for this machine to .env, as in env.example}
          tls_port: 5349
          external_tls: true
          # Above the bridge's ports and below those that Linux hands out, so that a firewall can tell them apart.
          relay_range_start: 20001
          relay_range_end: 30000
          # It relays to LiveKit's own address, also if that is a private one, and to no other.
          allow_restricted_peer_cidrs: ["${PUBLIC_IP:?}/32"]
          deny_peer_cidrs: ALL_BUT_PUBLIC_IP
        room: {max_participants: 1}
        logging: {level: error}

  sip:
    <<: *service
    image: livekit/sip:${LIVEKIT_SIP_VERSION:-latest}
    depends_on: [livekit]
    stop_grace_period: 31m
    entrypoint: [sh, /start-sip.sh, livekit-sip]
    volumes: [./start-sip.sh:/start-sip.sh:ro, "certificates:/proxy:ro"]
    environment:
      CERTIFICATES: /proxy/caddy/certificates
      LIVEKIT_HOST: ${LIVEKIT_HOST:?}
      LIVEKIT_API_KEY: ${LIVEKIT_API_KEY:?}
      LIVEKIT_API_SECRET: ${LIVEKIT_API_SECRET:?}
      LIVEKIT_WS_URL: ws://127.0.0.1:7880
      SIP_CONFIG_BODY: |
        redis: {address: "127.0.0.1:6379", password: "${REDIS_PASSWORD:?}"}
        sip_port: 5060
        rtp_port: 10000-20000
        nat_1_to_1_ip: ${PUBLIC_IP:?}
        logging: {level: error}

  proxy:
    <<: *service
    image: caddy:2
    environment:
      CONSOLE_HOST: ${CONSOLE_HOST:?}
      LIVEKIT_HOST: ${LIVEKIT_HOST:?}
      HTTPS_ADDRESS: 127.0.0.1
      HTTPS_PORT: "8443"
    volumes: [./Caddyfile:/etc/caddy/Caddyfile:ro, certificates:/data]

  router:
    <<: *service
    image: traefik:v3.7
    depends_on: [proxy]
    command:
      - --entrypoints.tls.address=:443
      - --providers.file.filename=/etc/traefik/routes.yaml
      - --certificatesresolvers.acme.acme.tlschallenge=true
      - --certificatesresolvers.acme.acme.storage=/data/acme.json
      - --global.checknewversion=false
    environment:
      PUBLIC_IP: ${PUBLIC_IP:?}
      TURN_HOST: ${TURN_HOST:?add a third name for this machine to .env, as in env.example}
    volumes: [./traefik.yaml:/etc/traefik/routes.yaml:ro, turn-certificate:/data]

  # Each has a home of its own, since a home's records of processes hold ids that only one container knows.
  worker:
    <<: *worker
    environment: {<<: *settings, VOICE_AGENT_WORKER_PORT: "8081"}
    volumes: [worker:/data]

  # A worker that is being replaced takes no call until its last has ended, so there are two.
  worker-2:
    <<: *worker
    environment: {<<: *settings, VOICE_AGENT_WORKER_PORT: "8082"}
    volumes: [worker-2:/data]

  # For lines with a registration or a carrier. It lets its calls finish.
  gateway:
    <<: *ours
    command: [gateway]
    volumes: [gateway:/data]
    stop_grace_period: 31m
    depends_on:
      postgres: {condition: service_healthy}
      livekit: {condition: service_started}
      router: {condition: service_started}

  runner:
    <<: *ours
    command: [runner]
    volumes: [runner:/data]
    stop_grace_period: 11m

  console:
    <<: *ours
    command: [serve]
    volumes: [console:/data]

volumes:
  {postgres: {}, certificates: {}, turn-certificate: {}, worker: {}, worker-2: {}, gateway: {}, runner: {}, console: {}}

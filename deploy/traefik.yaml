# Shares port 443, the only one that strict networks allow, between TURN and HTTPS. Caddy cannot pass on anything but HTTP.
tcp:
  routers:
    turn:
      rule: 'HostSNI(`{{ env "TURN_HOST" }}`)'
      service: turn
      tls: {certResolver: acme, options: turn}
    https:
      rule: HostSNI(`*`)
      service: caddy
      tls: {passthrough: true}
  services:
    turn:
      loadBalancer:
        # Not over loopback: TURN tells a client the address that it came from, and Firefox rejects a loopback one.
        servers: [{address: '{{ env "PUBLIC_IP" }}:5349'}]
    caddy:
      loadBalancer:
        servers: [{address: "127.0.0.1:8443"}]

tls:
  options:
    # A client that names a protocol is refused unless it is listed.
    turn: {alpnProtocols: [stun.turn, acme-tls/1]}

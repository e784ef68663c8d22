# The local LiveKit server: loopback only. Its keys are generated per home and passed in LIVEKIT_KEYS.
# A port that is taken is replaced by a free one when the server starts.
port: 7880
bind_addresses: [127.0.0.1]
rtc:
  udp_port: 7882
  tcp_port: 0 # the TCP listener would bind every interface
  node_ip: 127.0.0.1
  use_external_ip: false
  use_ice_lite: true # the server only answers; it probes no address
  enable_loopback_candidate: true
  ips:
    includes: [127.0.0.1/32]
  # Without an entry, clients are sent to public STUN servers. Nothing has to listen here,
  # but the port must differ from udp_port.
  stun_servers: [127.0.0.1:3478]
room:
  # Anyone in a room hears all of it. Tokens set this limit too, but a room that its agent
  # creates again after a server restart has only this one.
  max_participants: 1
logging:
  level: error # warnings name rooms, which hold callers' numbers; debug logs tokens and tickets

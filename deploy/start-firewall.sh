#!/bin/sh
# LiveKit limits TURN by address and not by port, so a client could reach anything else that listens on PUBLIC_IP.
# This lets TURN's ports reach only LiveKit's audio there. It adds one table of its own, and touches no other rule.
set -eu

nft -f - <<RULES
table ip voice_agent_turn
delete table ip voice_agent_turn
table ip voice_agent_turn {
    chain output {
        type filter hook output priority filter - 110;
        ip daddr $PUBLIC_IP udp sport 20001-30000 udp dport != 7882 drop
        ip daddr $PUBLIC_IP tcp sport 20001-30000 tcp flags & (syn | ack) == syn drop
    }
}
RULES
exec "$@"

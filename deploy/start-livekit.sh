#!/bin/sh
# Starts LiveKit so that its TURN server relays to PUBLIC_IP alone, which is where LiveKit takes audio.
# LiveKit can only be told what to deny, so this lists every other address in place of ALL_BUT_PUBLIC_IP.
set -eu

byte='(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])'
if ! printf '%s\n' "$PUBLIC_IP" | grep -Eqx "($byte\.){3}$byte"; then
    echo "PUBLIC_IP is '$PUBLIC_IP', which is not an IPv4 address. Write it like 203.0.113.7 in .env." >&2
    exit 1
fi
own=0
for part in $(echo "$PUBLIC_IP" | tr . ' '); do
    own=$((own << 8 | part))
done

# Any other address first differs from ours in one of 32 bits, and each of those bits gives one range.
others='"::/0"'
for bit in $(seq 0 31); do
    first=$(((own >> bit ^ 1) << bit))
    others="$others, $((first >> 24)).$((first >> 16 & 255)).$((first >> 8 & 255)).$((first & 255))/$((32 - bit))"
done

export LIVEKIT_CONFIG="${LIVEKIT_CONFIG%ALL_BUT_PUBLIC_IP*}[$others]${LIVEKIT_CONFIG##*ALL_BUT_PUBLIC_IP}"
exec "$@"

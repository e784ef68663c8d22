#!/bin/sh
# Runs a command in a network of its own, since the bridge and the softphone open ports on every interface.
set -eu
if ! unshare --net true 2>/dev/null; then
    echo "No network namespace can be made without root: the bridge's media ports will be open meanwhile." >&2
    exec "$@"
fi
# LiveKit's client needs one interface besides loopback. This pair leads nowhere.
exec unshare --net sh -euc '
    ip link set lo up
    ip link add near type veth peer name far
    ip address add 10.99.0.1/24 dev near
    ip link set near up
    ip link set far up
    exec "$@"' sh "$@"

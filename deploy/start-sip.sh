#!/bin/sh
# Starts the SIP bridge, with TLS on 5061 if Caddy has a certificate for LIVEKIT_HOST.
# The bridge reads a certificate only as it starts. So it is stopped when there is a new one, and Docker starts it again.
set -eu

name=$(echo "$LIVEKIT_HOST" | tr '[:upper:]' '[:lower:]')
bridge=$$

# Caddy has a folder for each authority that it has used.
newest_certificate() {
    ls -t "$CERTIFICATES"/*/"$name/$name.crt" 2>/dev/null | head -n 1
}

fingerprint() {
    cat "$(newest_certificate)" 2>/dev/null | cksum
}

# Each call holds a UDP port of `rtp_port`, 10000 to 20000, which the kernel lists in hexadecimal.
has_calls() {
    { ls -l "/proc/$bridge/fd"; cat /proc/net/udp*; } 2>/dev/null | awk '
        $NF ~ /^socket:/ { own[$NF] }
        ("socket:[" $10 "]") in own { port = substr($2, length($2) - 3); if (port >= "2710" && port <= "4E20") found = 1 }
        END { exit !found }'
}

# A bridge that is stopping lets its calls finish but takes no new one, so this waits up to a day for a minute
# without any. Caddy renews a certificate weeks before it expires.
stop_for_new_certificate() {
    minutes=0
    while sleep 60 && kill -0 "$bridge" 2>/dev/null; do
        [ "$(fingerprint)" != "$loaded" ] || continue
        minutes=$((minutes + 1))
        if ! has_calls || [ "$minutes" -gt 1440 ]; then
            echo "Stopping, to start again with the new certificate for $name." >&2
            kill "$bridge"
            return
        fi
    done
}

loaded=$(fingerprint)
certificate=$(newest_certificate)
if [ -n "$certificate" ]; then
    export SIP_CONFIG_BODY="$SIP_CONFIG_BODY
sip_hostname: $name
tls: {port: 5061, certs: [{cert_file: '$certificate', key_file: '${certificate%.crt}.key'}]}"
else
    echo "Caddy has no certificate for $name yet, so calls cannot come over TLS. If this lasts, read the proxy's log." >&2
fi
stop_for_new_certificate &
exec "$@"

"""A line that registers like a desk phone. `sip_client` holds the Go program that speaks SIP and RTP for it."""

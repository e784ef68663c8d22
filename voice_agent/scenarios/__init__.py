"""Call tests: scripted owners and callers, played against an agent and checked."""

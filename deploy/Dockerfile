# Built from the repository's root. It has every provider's plugin and the local voices. For recognition and chat,
# choose hosted models or a server of your own.
FROM node:24-slim AS node

# The SIP client of registered lines. Without it on PATH, each new container would build it.
FROM golang:1 AS sip-client
WORKDIR /source
COPY telephony/registration/sip_client .
RUN CGO_ENABLED=0 go build -trimpath -buildvcs=false -o /voice-agent-sip .

FROM python:3.11-slim AS firewall
RUN apt-get update && apt-get install --yes --no-install-recommends nftables && rm -rf /var/lib/apt/lists/*

FROM python:3.11-slim AS base
# Node builds the console, and its npx runs MCP servers.
COPY --from=node /usr/local/bin/node /usr/local/bin/
COPY --from=node /usr/local/lib/node_modules/npm /usr/local/lib/node_modules/npm
RUN ln -s ../lib/node_modules/npm/bin/npm-cli.js /usr/local/bin/npm \
    && ln -s ../lib/node_modules/npm/bin/npx-cli.js /usr/local/bin/npx \
    && npx --version

FROM base AS build
WORKDIR /source
COPY . .
# uv brings uvx, which runs the MCP servers that are Python packages. Unlike pip, it also obeys the override in
# pyproject.toml, without which the providers' plugins cannot be installed together.
RUN python -m venv /opt/voice-agent \
    && /opt/voice-agent/bin/pip install --no-cache-dir "uv>=0.13,<0.14" \
    && /opt/voice-agent/bin/uv pip install --python /opt/voice-agent/bin/python --no-cache --compile-bytecode \
        --constraint requirements.lock ".[voice,providers]"

FROM base
COPY --from=build /opt/voice-agent /opt/voice-agent
COPY --from=sip-client /voice-agent-sip /usr/local/bin/
RUN useradd --create-home --uid 10001 voice \
    && install --directory --owner voice --mode 700 /data \
    && install --directory --owner voice /opt/voice-agent/cache
ENV PATH=/opt/voice-agent/bin:$PATH VOICE_AGENT_HOME=/data VOICE_AGENT_CACHE=/opt/voice-agent/cache
USER voice
WORKDIR /home/voice
# In a home that is thrown away, so that nothing made here, a secret least of all, is shared by every container.
RUN VOICE_AGENT_HOME=/tmp/home voice-agent model download --voices && rm -rf /tmp/home
VOLUME /data
ENTRYPOINT ["voice-agent"]

# Built from the repository's root. It has no local models: choose hosted ones, or a server of your own.
FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/voice-agent \
    && /opt/voice-agent/bin/pip install --no-cache-dir --constraint requirements.lock .

FROM python:3.11-slim
COPY --from=build /opt/voice-agent /opt/voice-agent
RUN useradd --create-home --uid 10001 voice && install --directory --owner voice --mode 700 /data
ENV PATH=/opt/voice-agent/bin:$PATH VOICE_AGENT_HOME=/data
USER voice
WORKDIR /home/voice
VOLUME /data
ENTRYPOINT ["voice-agent"]

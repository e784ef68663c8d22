"""The keyless model server: open models behind the OpenAI HTTP API, on loopback."""

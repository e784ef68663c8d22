"""The OpenAI HTTP API over the loaded models."""

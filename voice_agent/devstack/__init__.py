"""Provisions and supervises what runs on this machine: Postgres, LiveKit, the models, the worker, the runner."""

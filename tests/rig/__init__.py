"""What the tests run on: real Postgres, LiveKit and processes, and scripted models over real HTTP."""

"""The use cases. The command line and the API are thin callers of these."""

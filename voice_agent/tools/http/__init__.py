"""Tools that are plain HTTP requests, declared by the owner or imported from OpenAPI."""

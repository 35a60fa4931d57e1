"""Model files: locked, fetched, converted to GGUF and checked before use."""

"""Getting a model: the lock, verified download, conversion to GGUF."""

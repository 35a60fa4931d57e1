"""Speaking to a model server, and starting and stopping llama-server."""

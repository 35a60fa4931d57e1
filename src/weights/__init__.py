"""Model files: locked, fetched, converted to GGUF and checked before use.

1. `lock` lists the models, and `store` goes from a name to weights that can be served.
2. `build` fills a model's folder, with `download` and `disk`.
3. `convert` reads a checkpoint with `tensors`, and writes it with `gguf`.
"""

"""extractlab: a model's JSON can be valid and still wrong. Measure that, then catch it."""

__version__ = "0.1.0"

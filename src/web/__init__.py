"""One small web server for one person, on their own machine. `server` is all of it."""

from .server import PageRequest, PageResponse, PageServer, Route, asset

__all__ = ["PageRequest", "PageResponse", "PageServer", "Route", "asset"]

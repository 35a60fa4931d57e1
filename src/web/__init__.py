"""One small web server for one person, on their own machine. `server` is all of it."""

from .server import Request, Response, Route, Server, asset

__all__ = ["Request", "Response", "Route", "Server", "asset"]

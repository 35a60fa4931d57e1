"""One small web server for one person, on their own machine."""

from .server import Request, Response, Route, Server, asset

__all__ = ["Request", "Response", "Route", "Server", "asset"]

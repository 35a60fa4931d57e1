"""One small web server for one person, on their own machine. `server` is all of it."""

from .server import PageRequest, PageResponse, PageServer, Route, asset

Request = PageRequest
Response = PageResponse
Server = PageServer

__all__ = ["PageRequest", "PageResponse", "PageServer", "Route", "asset"]
__all__ += ["Request", "Response", "Server"]

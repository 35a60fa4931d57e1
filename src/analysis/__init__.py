"""From saved rows to figures. Needs no server."""

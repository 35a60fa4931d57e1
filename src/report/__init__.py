"""From figures to terminal text and HTML."""

"""Numbers, dates and currencies as a text prints them. Nothing here knows a field or a schema."""

"""From documents to saved rows: requests, modes, the loop and the journal."""

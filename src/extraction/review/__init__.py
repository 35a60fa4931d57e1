"""A person's decisions on doubtful values. Read the modules in this order:

1. `corrections` adds them to their file, which `documents.corrections_log` reads.
2. `outline` lays a value out by its schema, and `draft` is one document with its decisions.
3. `corrected` puts them in the files of `extract` and `verify`.
4. `queue` orders a folder's documents, and `spot_check` draws accepted ones for a bound.
5. `offers` finds values for a field, some in `other_reading`. `view` is what the page shows.
6. `session` holds an open folder, and `routes` answers the page.
"""

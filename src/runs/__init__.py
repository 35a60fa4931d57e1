"""From documents to saved rows.

1. `request` is what is sent, and `answers` makes a row of what comes back. `grounded` and `derived`
   make the rows of modes `grounded` and `rules`.
2. `generate` is the loop. It orders its work by `passes`, and shares it among `workers`.
3. `serving` gets a server, `probe` tries it, and `prefix` pins the prompt's start in its cache.
4. `identity` describes a run, `folder` keeps it apart from others, and `journal` saves each row.
5. `carry` brings answers over to other documents, and `again` sends a run's requests once more.
"""

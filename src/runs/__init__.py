"""From documents to saved rows.

1. `request` is what is sent. `asking` fits that to a mode, and `answers` makes a row of the reply.
2. `repair` and `lenient_json` mend an answer in mode `repaired`, and `attempts` joins the calls of
   a retry. `modes` says what a mode looks like when code carries it out.
3. `generate` is the loop. It orders its work by prompt, and shares it among `workers`.
4. `serving` gets a server, `probe` tries it, and `prefix` pins the prompt's start in its cache.
5. `identity` describes a run, `folder` keeps it apart from others, and `journal` saves each row.
   `staging` replaces its files together, and `seal` shows whether they were edited since.
6. `carry` brings answers over to other documents, `grid` sets several models' runs side by side,
   and `resend` sends a run's requests once more.
"""

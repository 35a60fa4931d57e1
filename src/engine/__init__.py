"""Speaking to a model server, and starting and stopping llama-server.

1. `http` makes a call, `replies` takes the text out of the answer, and `server` joins the two.
2. `discovery` finds out what a server is, with `kinds`, `names` and `trial`.
3. `dialect` fits a request to it. `strict`, `ollama`, `cuts` and `crowding` each meet one habit.
4. `install` finds llama-server, `inspection` and `machine` size it up, and `launch` runs it.
"""

"""Speaking to a model server, and starting and stopping llama-server.

1. `http` makes a call, `failures` and `replies` read the answer, and `server`
   joins them.
2. `discovery` finds out what a server is, with `kinds`, `names` and `trial`.
3. `dialect` fits a request to it, with `strict` and `ollama`. `cuts` notices a prompt that was cut,
   and `concurrency_limit` a context that is overfilled.
4. `install` finds llama-server, `launch` runs it, and `inspection` and `machine` tell the hardware.
"""

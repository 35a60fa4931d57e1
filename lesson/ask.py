"""One constrained call to a running server, with nothing but the standard library.

python3 lesson/ask.py http://127.0.0.1:8080 "Priorité : haute. Montant : 260."
"""

import json
import os
import sys
import urllib.request

server, ticket = sys.argv[1:]
schema = {
    "type": "object",
    "properties": {"montant": {"type": ["integer", "null"]}},
    "required": ["montant"],
    "additionalProperties": False,
}
body = {
    "messages": [
        {"role": "system", "content": "Give the ticket's amount as JSON, or null if it has none."},
        {"role": "user", "content": ticket},
    ],
    "temperature": 0,
    "max_tokens": 128,
    "response_format": {"type": "json_schema", "json_schema": {"name": "ticket", "schema": schema}},
}
request = urllib.request.Request(
    f"{server}/v1/chat/completions",
    data=json.dumps(body).encode(),
    headers={
        "Content-Type": "application/json",
        "Authorization": f"Bearer {os.environ.get('EXTRACTLAB_API_KEY', 'none')}",
    },
)
# With no proxy, so that the ticket goes to this server and nowhere else.
opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
with opener.open(request, timeout=30) as response:
    reply = response.read(2**20 + 1)
if len(reply) > 2**20:
    sys.exit("The reply is over 1 MiB.")
print(json.dumps(json.loads(reply), indent=2, ensure_ascii=False))

import json
import sys
from pathlib import Path

from with_ollama import ask

for line in Path(sys.argv[1]).read_bytes().splitlines()[:20]:
    row = json.loads(line)
    raw, _ = ask(row["text"])
    print(json.dumps({key: row[key] for key in ("id", "text", "expected")} | {"raw": raw}))

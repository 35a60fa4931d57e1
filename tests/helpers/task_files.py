"""What the tests of schemas, task files and documents share."""

import json
from contextlib import contextmanager

from src.plumbing.errors import InputError
from tests.helpers.support import FIXTURES, FolderCase

# Written by the libraries that they are named after, for one order with a buyer and lines.
GENERATED = sorted((FIXTURES / "schemas").glob("*.json"))


def closed(**properties):
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


class FileCase(FolderCase):
    def write(self, name, content):
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    @contextmanager
    def refused(self, *parts):
        with self.assertRaises(InputError) as caught:
            yield
        for part in parts:
            self.assertIn(part, str(caught.exception))

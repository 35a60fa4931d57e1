"""The fixed sample that --limit takes."""

import hashlib
from collections import Counter
from collections.abc import Sequence

from ..records import Document


def sample(documents: Sequence[Document], limit: int | None) -> list[Document]:
    """`limit` documents spread over the families, in corpus order.

    The ranking does not depend on `limit`, so a larger sample contains a smaller one.
    """
    if limit is None or limit >= len(documents):
        return list(documents)
    taken: Counter[str | None] = Counter()
    turn = {}
    for document in sorted(documents, key=lambda d: hashlib.sha256(d.id.encode()).digest()):
        taken[document.family] += 1
        turn[document.id] = taken[document.family]
    chosen = set(sorted(turn, key=turn.__getitem__)[:limit])
    return [document for document in documents if document.id in chosen]

"""The fixed sample that --limit takes."""

import hashlib
from collections import Counter
from collections.abc import Sequence

from ..records import Document
from .corpus import Corpus


def sample(documents: Sequence[Document], limit: int | None) -> Sequence[Document]:
    """`limit` documents spread over the families, in corpus order.

    The ranking does not depend on `limit`, so a larger sample contains a smaller one.
    """
    if limit is None or limit >= len(documents):
        return documents
    shuffled = sorted(
        (hashlib.sha256(document.id.encode()).digest(), position, document.family)
        for position, document in enumerate(documents)
    )
    taken: Counter[str | None] = Counter()
    turn = {}
    for _, position, family in shuffled:
        taken[family] += 1
        turn[position] = taken[family]
    chosen = sorted(sorted(turn, key=turn.__getitem__)[:limit])
    if isinstance(documents, Corpus):
        return documents.select(chosen)
    return [documents[position] for position in chosen]

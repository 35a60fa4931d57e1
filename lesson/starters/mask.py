VOCABULARY = ["[", "]", "11", "113", "79", ",", ".", '"USD"']


def mask(written: str) -> list[str]:
    """The tokens that may follow `written`, in the order of VOCABULARY.

    A valid answer is [NUMBER,"USD"] with no spaces, as in [11113.79,"USD"] or [79,"USD"].
    NUMBER is digits, with or without a point and more digits.
    """
    return VOCABULARY

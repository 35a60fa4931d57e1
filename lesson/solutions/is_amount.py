def is_amount(value: object) -> bool:
    """Whether the contract allows `value`, already decoded, as a ticket's montant."""
    return value is None or type(value) is int

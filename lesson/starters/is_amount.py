def is_amount(value: object) -> bool:
    """Whether the contract allows `value`, already decoded, as a ticket's montant."""
    return isinstance(value, int)

def receipt_line(item):
    """Write an item's quantity, name and cost, like "3 x apple: $1.50"."""
    raise NotImplementedError


def amount_due(text):
    """Read a cart from text, and write its cost as a price."""
    raise NotImplementedError

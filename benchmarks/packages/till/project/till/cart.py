def parse_item(line):
    """Read an item from a line like "apple,3,$0.50"."""
    raise NotImplementedError


def parse_cart(text):
    """Read a list of items, one from each line of the text. Skip blank lines."""
    raise NotImplementedError


def item_cost(item):
    """An item's quantity times its price, with a discount of 10 percent if the quantity is 10 or more."""
    raise NotImplementedError


def cart_cost(items):
    """The sum of the costs of a list of items."""
    raise NotImplementedError

def parse(text):
    """Read a fraction like "6/8", or a whole number like "3", and return it in lowest terms."""
    raise NotImplementedError


def show(x):
    """Write a fraction like "3/4". If its denominator is 1, write only the numerator."""
    raise NotImplementedError


def evaluate(text):
    """Add up the fractions in a text like "1/2 + 1/3", and return the sum as text."""
    raise NotImplementedError

def add(x, y):
    """The sum of two fractions, in lowest terms."""
    raise NotImplementedError


def multiply(x, y):
    """The product of two fractions, in lowest terms."""
    raise NotImplementedError


def divide(x, y):
    """The fraction x divided by the fraction y, in lowest terms."""
    raise NotImplementedError


def total(items):
    """The sum of a list of fractions. For an empty list it is (0, 1)."""
    raise NotImplementedError


def mean(items):
    """The average of a list of fractions that is not empty, in lowest terms."""
    raise NotImplementedError

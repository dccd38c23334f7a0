def transpose(m):
    """The matrix with its rows and columns swapped, as a list of lists."""
    raise NotImplementedError


def identity(n):
    """The identity matrix with n rows and n columns."""
    raise NotImplementedError


def apply(m, v):
    """The matrix m times the vector v, which is a vector."""
    raise NotImplementedError


def product(a, b):
    """The matrix product of a and b."""
    raise NotImplementedError


def power(m, k):
    """The square matrix m to the power k. For k = 0 it is the identity matrix."""
    raise NotImplementedError

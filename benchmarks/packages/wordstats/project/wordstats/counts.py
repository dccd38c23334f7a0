def count(text):
    """A dict of how often each cleaned word is in the text."""
    raise NotImplementedError


def top(text, n):
    """A list of the n most frequent words, the most frequent first. Ties are in alphabetical order."""
    raise NotImplementedError


def once(text):
    """A sorted list of the cleaned words that are in the text exactly once."""
    raise NotImplementedError

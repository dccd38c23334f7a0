def shared(a, b):
    """A sorted list of the cleaned words that are in both texts, each once."""
    raise NotImplementedError


def similarity(a, b):
    """The number of shared words, divided by the number of different words in both texts. 0 if there are none."""
    raise NotImplementedError


def best_match(query, texts):
    """The one of texts with the highest similarity to the query. Of several, the first."""
    raise NotImplementedError

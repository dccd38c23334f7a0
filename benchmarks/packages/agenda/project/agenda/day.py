def parse_day(text):
    """Read a list of spans from a text that has commas between them."""
    raise NotImplementedError


def is_free(day, span):
    """Whether the span overlaps none of the spans in the list day."""
    raise NotImplementedError


def tidy(text):
    """Read a day's text, merge its spans, and write them again with commas between them."""
    raise NotImplementedError

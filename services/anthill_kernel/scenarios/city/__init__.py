"""The `city` scenario: citizens, crises and the councils that answer them."""

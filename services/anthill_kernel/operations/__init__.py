"""What an operator does with colonies and the stack."""

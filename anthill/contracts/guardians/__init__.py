"""The requests and answers of the guardians."""

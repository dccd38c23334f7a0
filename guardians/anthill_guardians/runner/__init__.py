"""The runner, a process with no network and no secrets that runs the guardians' jobs in Compose, and its client."""

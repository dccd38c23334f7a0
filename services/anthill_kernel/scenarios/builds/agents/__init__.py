"""A build in agent mode: the choice of mode, and each conversation's turns. Start at agents.py."""

"""Agents' trees: a checkout in the sandbox that lasts for a conversation, and is committed after each change."""

"""The agent mode: tool calls in a lasting tree, until the ant submits. Start at mode.py."""

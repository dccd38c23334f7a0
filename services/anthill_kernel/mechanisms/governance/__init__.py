"""Governance: detects tasks that make no progress, and redirects them with orders or councils."""

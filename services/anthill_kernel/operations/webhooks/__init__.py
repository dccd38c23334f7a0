"""Webhooks: tells other programs when a colony ends or needs an approval."""

"""Budgets and the spend ledger. A call reserves its worst-case cost first, so parallel calls cannot exceed a cap."""

from anthill_proxy.accounts.ledger import MIN_REPLY_TOKENS, OPERATOR, Ledger
from anthill_proxy.accounts.terms import Account, Call, Price, Reservation

__all__ = ["MIN_REPLY_TOKENS", "OPERATOR", "Account", "Call", "Ledger", "Price", "Reservation"]

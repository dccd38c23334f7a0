"""Which of a user's files a colony gets, and which paths its work must leave alone."""

"""`anthill apply`: brings a result into the user's branch or files, whole or not at all."""

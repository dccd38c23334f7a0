"""`anthill bench`: one suite under several arms, at equal tokens, scored on tests that no ant saw."""

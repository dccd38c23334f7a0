"""`anthill distil`: from verified turns to a LoRA adapter that has to beat its base. See docs/distil.md."""

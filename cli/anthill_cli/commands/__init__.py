"""The commands and their flags. Every command imports all of these modules, so each imports what is slow lazily."""

"""Who sees whose work, who takes which task, and who lives on."""

"""Files that are copied beside a check, and run inside its test runners. They import nothing of Anthill."""

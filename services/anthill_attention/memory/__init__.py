"""The vector indexes in which the kernel's memory searches by similarity."""

"""Settings, errors and other basics. They import nothing else of Anthill."""

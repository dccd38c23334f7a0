"""An agent's tools. To add one, put a subclass of `tool.Tool` in a module here."""

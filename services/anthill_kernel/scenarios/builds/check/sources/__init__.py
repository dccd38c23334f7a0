"""The places where a project says how it is checked. Their text is untrusted, and only ever runs in the sandbox."""

"""Makes a tree like the user's own folder: a commit's files, the overlay's, and a `.git`. See docs/projects.md."""

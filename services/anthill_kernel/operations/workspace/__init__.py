"""Routes for a colony's files, for choosing which files to upload, and for running apps."""

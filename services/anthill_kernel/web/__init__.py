"""What all routes share: keys, dependencies, paging, uploads and sockets."""

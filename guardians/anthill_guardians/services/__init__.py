"""The HTTP services (apps) that ants run: wiseoldant, which supervises them, and the sockets that reach them."""

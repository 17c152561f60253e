"""What a board is, what its magnets do, and what can happen in a socket."""

"""Finding a board in a picture, and mapping it."""

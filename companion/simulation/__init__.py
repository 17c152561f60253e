"""The simulator as a whole: trays, the real service above them, and players."""

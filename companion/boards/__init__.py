"""The owner's saved boards."""

"""The games, their records, the service and its page."""

"""Runs a game: its journal, corrections, and logs."""

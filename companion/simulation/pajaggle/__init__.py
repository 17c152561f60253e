"""Pajaggle in the simulator."""

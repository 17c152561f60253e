"""Triazzle in the simulator."""

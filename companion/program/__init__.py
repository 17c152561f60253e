"""Wiring a service together for a real or a simulated computer, and keeping one running."""

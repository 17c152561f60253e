"""Triazzle's boards."""

"""The parts that are cut, printed or bought, for any family's build."""

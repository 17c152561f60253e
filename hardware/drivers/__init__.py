"""Drivers for what hangs on the computer: LEDs, the other outputs, buttons, the reed matrix and cameras."""

"""Drivers for what hangs on the Pi: LEDs, timer display, buttons, buzzer and the reed matrix."""

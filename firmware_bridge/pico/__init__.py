"""The files that run on the Pico. They stay within what MicroPython offers."""

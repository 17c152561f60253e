"""A tray without hardware. Only the lowest layer is made up: magnets, ADC and GPIO pins, SPI and I2C."""

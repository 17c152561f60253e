"""The Pi's pins, by BCM number. With I2C (2, 3) and SPI (7 to 11), a reed tray uses them all."""

GO_BUTTON = 23
SELECT_BUTTON = 24
BUZZER = 12
REED_ROWS = (4, 17, 27, 22, 5, 6, 13, 19)
REED_COLUMNS = (26, 14, 15, 18, 25, 16, 20, 21)
PWM_LEDS = 18  # so a reed tray's LEDs go on SPI
TIMER_ADDRESS = 0x70

"""The physical side: the board, sensing, drivers and the simulated tray."""

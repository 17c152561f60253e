"""The kit for a Triazzle board: pieces, the board to play on, and the tray beneath it."""

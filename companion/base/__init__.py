"""What the layers above the games all use: the settings, this computer, and workers."""

"""The files that a maker builds from. They need the extra `build`, which a Pi can do without."""

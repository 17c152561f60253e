"""The running companion: trays in, the table in the middle, outputs and the page out."""

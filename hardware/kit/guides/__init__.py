"""What a maker reads and looks at: the README, the wiring diagrams and the exploded pictures."""

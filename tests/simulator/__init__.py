"""The parts of the simulator that only tests and benchmarks use: mishaps, scripted films, and scoring."""

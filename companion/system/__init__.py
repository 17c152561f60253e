"""The Pi as a machine: installing the service, flashing the Pico, and finding faults."""

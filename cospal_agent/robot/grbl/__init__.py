"""A GRBL 1.1 gantry on a serial port, as an Arm."""

"""The parts that the kernel methods are made of."""

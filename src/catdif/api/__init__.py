"""The Python interface: a function for each command, and the objects that they return."""

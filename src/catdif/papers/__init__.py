"""What only the two papers need: the numeric example, the exam stand-in and the published values."""

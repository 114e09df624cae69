"""What catdif needs of the machine: compiling, source fingerprints and worker processes."""

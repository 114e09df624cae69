"""Users' files in, and catdif's files out."""

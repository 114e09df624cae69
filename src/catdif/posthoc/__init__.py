"""What biased items do to the scores of a replayed adaptive test."""

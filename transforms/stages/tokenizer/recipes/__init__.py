"""The ways of learning a vocabulary. Each takes the sample as counted, normalized words."""

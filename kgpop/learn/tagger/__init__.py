"""What is particular to training the tagger."""

"""A codebook of names and definitions to events, by many small questions."""

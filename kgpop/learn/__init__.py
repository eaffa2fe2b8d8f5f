"""Training. Only this package needs torch."""

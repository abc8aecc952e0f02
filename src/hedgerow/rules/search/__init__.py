"""The search for a short list of conjunctions that fits noisy labels."""

"""Online combination of experts, on arrays alone."""

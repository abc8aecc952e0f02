"""Short Boolean rules: learning them, certifying them and applying them."""

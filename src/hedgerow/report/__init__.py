"""Terminal text, plots and pages."""

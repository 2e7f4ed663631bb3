"""Pictures and pages about data and results."""

"""Results as values, as JSON, as text and as a page."""

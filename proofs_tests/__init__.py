"""The claims of the papers, as properties."""

"""Decision trees, modal and propositional."""

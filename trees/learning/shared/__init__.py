"""What the learners for series, images and Kripke models have in common."""

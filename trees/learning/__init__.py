"""Learn modal decision trees from series, images and Kripke models."""

"""Rules on one series or image: in words, in numbers and in a picture."""

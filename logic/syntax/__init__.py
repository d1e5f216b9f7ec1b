"""Formulas as others write them.

A dialect turns its text into the tokens of our own syntax, each with its place in the text. So
there is one grammar, and an error points at what the user wrote.
"""

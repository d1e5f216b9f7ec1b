"""One module for each group of commands. Each module here is loaded for every ``mdt`` call,
so it imports anything slow to load inside the command that needs it.
"""

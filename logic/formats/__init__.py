"""Files, and the objects of other libraries, in and out."""

"""The `mdt` command: it reads arguments, calls the library and prints."""

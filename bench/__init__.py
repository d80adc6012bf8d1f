"""Skybeam's benchmark: whole processes, file to file, side by side with the peers."""

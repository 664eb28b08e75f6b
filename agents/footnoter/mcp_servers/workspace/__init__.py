"""A calculator, and the files of one folder."""

"""`footnoter backup` and `footnoter restore`."""

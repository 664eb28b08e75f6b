"""Chat and embedding models behind one service."""

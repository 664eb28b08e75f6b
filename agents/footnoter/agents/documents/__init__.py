"""How `internal_agent` reads documents."""

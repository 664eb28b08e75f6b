"""Plans a request, runs its agents, and checks the answer."""

"""Web search, through Tavily, SearXNG or ddgs."""

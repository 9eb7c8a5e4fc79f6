"""Everything that ragate keeps: baselines and their three stores, git, the database, the cache and run files."""

"""Our methods beside their fastest peers. Run with ``make bench``."""

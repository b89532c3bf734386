"""Real parts on loopback, for the end-to-end tests."""

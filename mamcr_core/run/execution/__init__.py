"""Where and when tasks run. Nothing here can change a result."""

"""Finding the cause of a failure in a build log."""

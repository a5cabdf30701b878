"""pytest fixtures for Workcrib servers."""

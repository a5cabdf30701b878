"""A PostgreSQL database, read safely even when the configured role is a superuser."""

from workcrib_database.postgresql.database import connect

__all__ = ["connect"]

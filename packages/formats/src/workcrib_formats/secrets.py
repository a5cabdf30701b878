"""Secrets in text. The scanner is the core's, which passes every error through it."""

from workcrib_core.secrets import MASK, Secret, find, is_secret_name, literals, redact, redact_prose

__all__ = ["MASK", "Secret", "find", "is_secret_name", "literals", "redact", "redact_prose"]

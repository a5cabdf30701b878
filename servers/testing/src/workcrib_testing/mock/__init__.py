"""Mock data: plausible values, rows for a JSON Schema or a database, and their written forms."""

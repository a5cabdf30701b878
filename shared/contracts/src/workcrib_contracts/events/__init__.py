"""Event models, one module for each server that owns them."""

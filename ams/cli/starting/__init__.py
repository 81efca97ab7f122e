"""Commands that make a registry and keep it well."""

"""The cache and saved audits. Nothing here reads or writes a pickle."""

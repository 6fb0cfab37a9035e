"""How text, tables and charts reach the browser."""

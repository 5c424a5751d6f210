"""Reading a table or a query from PostgreSQL, SQLite and DuckDB."""

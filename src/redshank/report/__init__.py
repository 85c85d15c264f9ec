"""Results for people to read: tables and self-contained pages."""

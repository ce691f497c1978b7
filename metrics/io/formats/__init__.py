"""From the bytes of each file format to arrays, tables and JSON values."""

"""From files and objects to checked data. docs/architecture.md follows a file through it."""

"""The command line. Heavy modules are imported only once a command runs."""

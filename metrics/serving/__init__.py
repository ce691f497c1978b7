"""Start the dashboard, and hand it systems that were described somewhere else."""

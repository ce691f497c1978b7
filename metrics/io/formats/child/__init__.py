"""The child process of ``isolated.py``. It imports nothing else of Rankscope, and starts fast."""

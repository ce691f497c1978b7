"""Each module lists the ``CONTROLS`` and ``STEPS`` of one feature. The walk finds them all."""

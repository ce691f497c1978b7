"""From hits to numbers: the measures, their names, and the curves made of them."""

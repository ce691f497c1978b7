"""The tabs that show a scoreboard, one module each."""

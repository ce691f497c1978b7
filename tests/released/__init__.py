"""What the released commits gave, which every later version must still give.

b597f68 wrote the answers, links, workspaces and database in data/, and 53cd69b wrote data/53cd69b/,
from the made-up files in data/inputs/. Never regenerate them: they stand for what users have stored
and scripted. Where CHANGELOG.md changes a default, the command takes the upgrade step that it gives
there, and must then give the released numbers.

These tests use only public names, the command line and a browser. New keys, columns and optional
arguments pass, and so does new wording.
"""

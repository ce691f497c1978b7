"""What the released commit b597f68 gave, which every later version must still give.

That commit wrote the answers, links, workspaces and database in data/, from the made-up files in
data/inputs/. Never regenerate them: they stand for what users have stored and scripted. If a
released number proves wrong, correct that one by hand, and say why in the commit.

These tests use only public names, the command line and a browser. New keys, columns and optional
arguments pass, and so does new wording.
"""

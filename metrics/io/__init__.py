"""From files and objects to checked data.

A file is recognised by its content and split into parts: arrays, tables and JSON values. A part
is then read in a role: as scores, features, labels, ground truth, a run or qrels.
"""

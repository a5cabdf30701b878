"""Reads unified diffs as git, `diff -u`, svn, hg and bzr write them, in mails and logs too.

>>> [file] = parse("--- a/x.py\\n+++ b/x.py\\n@@ -7 +7 @@\\n-old\\n+new\\n")
>>> file.path, file.added()
('x.py', [(7, 'new')])
"""

from workcrib_formats.diffs.changes import FileDiff, Hunk, Status
from workcrib_formats.diffs.reader import MAX_DIFF_SIZE, parse

__all__ = ["MAX_DIFF_SIZE", "FileDiff", "Hunk", "Status", "parse"]

"""The snippets server's settings."""

import os
from pathlib import Path

from workcrib_core.settings import Setting

TEMPLATE_FOLDERS = Setting[list[Path]](
    "template_folders",
    list[Path],
    [],
    "Folders that hold your own templates for scaffold-project, one in each subfolder.",
    separator=os.pathsep,
)

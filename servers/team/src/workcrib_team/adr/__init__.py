"""Folders of architecture decision records, in Nygard's style and in MADR's."""

from workcrib_core import lazy_submodules

__getattr__ = lazy_submodules(__name__)

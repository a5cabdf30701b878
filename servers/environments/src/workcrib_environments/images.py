"""The parts of an image's name."""


def short_name(image: str) -> str:
    """`postgresql` for `bitnami/postgresql:17`."""
    return image.partition("@")[0].rpartition("/")[2].partition(":")[0].lower()


def is_pinned(image: str) -> bool:
    """Whether it has a digest, or a tag other than `latest`."""
    return "@" in image or image.rpartition("/")[2].partition(":")[2] not in ("", "latest")

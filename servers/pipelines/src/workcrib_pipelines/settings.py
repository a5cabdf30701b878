"""The CI services that the tools may reach, and their tokens."""

from workcrib_core.settings import Setting

GITHUB_URL = Setting(
    "github_url", str, "https://api.github.com", "GitHub's API, such as https://HOST/api/v3."
)
GITHUB_TOKEN = Setting[str | None](
    "github_token", str, None, "The token for github_url. Default: gh auth token.", secret=True
)
GITLAB_URL = Setting(
    "gitlab_url", str, "https://gitlab.com/api/v4", "GitLab's API, such as https://HOST/api/v4."
)
GITLAB_TOKEN = Setting[str | None](
    "gitlab_token", str, None, "The token for gitlab_url.", secret=True
)

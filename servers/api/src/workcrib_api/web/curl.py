"""A request as a curl command."""

import shlex

from workcrib_api.web.requests import Request


def command(request: Request, timeout_ms: int | None, follow_redirects: bool) -> str:
    words = ["curl"]
    if request.method == "HEAD":
        words.append("--head")  # with `--request HEAD`, curl waits for a body
    elif request.method != ("GET" if request.content is None else "POST"):
        words += ["--request", request.method]
    if set(url := str(request.url)) & set("[]{}"):
        words.append("--globoff")
    words.append(url)
    if follow_redirects:
        words.append("--location")
    if timeout_ms:
        words += ["--max-time", f"{timeout_ms / 1000:g}"]
    for name, value in request.headers.raw:
        # To curl, `Name:` removes a header and `Name;` sends it empty.
        words += ["--header", (name + (b": " + value if value else b";")).decode()]
    if request.content is not None:
        words += ["--data-raw", request.content.decode()]  # `--data` reads a file for `@name`
    return shlex.join(words)

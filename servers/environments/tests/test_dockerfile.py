import pytest

from workcrib_environments.dockerfile.rules import RULES


def analyze(crib, text):
    return crib.call("analyze-dockerfile", filePath=crib.write("Dockerfile", text))


def rules(crib, text):
    return [each["rule"] for each in analyze(crib, text)["findings"]]


def test_stages_follow_arguments_flags_and_heredocs(crib):
    found = analyze(
        crib,
        """# syntax=docker/dockerfile:1
ARG VERSION=3.13
ARG BASE=python:${VERSION}-slim
from --platform=$BUILDPLATFORM $BASE as Build
RUN --mount=type=cache,target=/c <<-'EOF' cat > /a && cat <<B
FROM not-a-stage
\tEOF
USER root
B
RUN echo "<<NOT" $((1<<2)) \\
  # a comment inside

  && true
FROM build
ARG PORT=80
EXPOSE $PORT 53/udp
USER app
FROM ${UNKNOWN}:${VERSION}
""",
    )
    assert found["stages"] == [
        {"base": "python:3.13-slim", "name": "Build", "line": 4, "baseIsStage": False},
        {
            "base": "build",
            "line": 14,
            "baseIsStage": True,
            "user": "app",
            "expose": ["80", "53/udp"],
        },
        {"base": "${UNKNOWN}:3.13", "line": 18, "baseIsStage": False},
    ]
    assert found["findings"] == []


def test_a_windows_file_may_choose_its_escape(crib):
    assert rules(crib, "# escape=`\r\nFROM a:1\r\nWORKDIR C:\\\r\nRUN a `\r\n b\r\n") == []


# For each rule, what breaks it and the nearest thing that does not.
CASES = {
    "inline-secret": ("ENV DB_PASSWORD=letmein", "ENV DB_PASSWORD_FILE=/run/s\nARG TOKEN"),
    "copied-secret": ("COPY .env /app/", "COPY .env.example /app/"),
    "duplicate-stage": ("FROM a:1 AS One", "FROM one AS two"),
    "copy-from-itself": ("COPY --from=one a b", "COPY --from=other:1 a b"),
    "copy-destination": ("COPY a b /c", 'COPY --chown=a ["a b", "/c"]'),
    "invalid-port": ("EXPOSE 80000", "EXPOSE 65535"),
    "malformed-exec-form": ("CMD ['a', 'b']", 'RUN [ "$A" = b ] || true'),
    "install-prompts": ("RUN zypper install a", "RUN zypper install -y a"),
    "unpinned-image": ("FROM host:5000/a", "FROM scratch"),
    "root-user": ("USER 0:0", "USER root\nUSER app"),
    "piped-download": ("RUN set -o pipefail; curl a | sh", "RUN echo 'curl a | sh'"),
    "unverified-tls": ("RUN curl -sk a", "RUN curl -s a"),
    "world-writable": ("RUN chmod -R 777 /a", "RUN chmod 1777 /tmp"),
    "stale-package-index": (
        "RUN apt-get update\nRUN apt-get install -y a\nFROM b:1",
        "RUN apt-get update && apt-get -qy install a\nFROM b:1",
    ),
    "overridden-instruction": ('CMD ["a"]\nCMD ["b"]', 'CMD ["a"]\nFROM one\nCMD ["b"]'),
    "sudo": ("RUN sudo make", "RUN apk add --no-cache sudo"),
    "no-user": ("FROM node:22", "FROM node:22 AS b\nUSER node\nFROM b"),
    "shell-form": ("CMD a b", "CMD exec a $B"),
    "relative-workdir": ("WORKDIR app", "WORKDIR /app\nWORKDIR src"),
    "add-for-copy": ("ADD a /a", "ADD a.tar.gz /a"),
    "no-pipefail": ("RUN curl a | tar x", 'SHELL ["sh", "-o", "pipefail"]\nRUN curl a | tar x'),
    "apt-command": ("RUN apt remove a", "RUN ls /etc/apt"),
    "recommended-packages": ("RUN apt-get install -y a", "RUN apt-get install -y a\nFROM b:1"),
    "apt-lists": (
        "RUN <<E\napt-get update\nE",
        "RUN <<E\napt-get update\nrm -r /var/lib/apt/lists\nE",
    ),
    "apk-cache": ("RUN apk add a", "# hadolint ignore=DL3019\nRUN apk add a"),
    "pip-cache": ("RUN python3 -m pip install a", "RUN --mount=type=cache,target=/c pip install a"),
    "rpm-cache": ("RUN dnf install -y a", "RUN dnf install -y a && dnf clean all"),
    "source-before-install": ("COPY . .\nRUN npm ci", "COPY *.json .\nRUN npm ci\nCOPY . ."),
    "maintainer": ("MAINTAINER team", "LABEL maintainer=team"),
}


@pytest.mark.parametrize("rule", RULES)
def test_a_rule_finds_its_fault_and_passes_the_cure(crib, rule):
    bad, good = (f"FROM base:1 AS one\n{each}\n" for each in CASES[rule])
    assert (rules(crib, bad), rules(crib, good)) == ([rule], [])


def test_no_secret_is_quoted(crib, token):
    found = analyze(crib, f"ARG A={token}\nARG PASS=letmein\nFROM $A\nFROM a:$PASS\nRUN b {token}")
    assert {each["line"] for each in found["findings"]} >= {1, 5}
    assert token not in str(found)
    assert "letmein" not in str(found)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no FROM"),
        ("RUN a\nFROM b", "line 1: only ARG"),
        ("FROM a\nCOPPY a b", "Did you mean COPY?"),
        ("FROM a\nRUN <<EOF\nb", "line 2: a here-document never ends"),
        ("FROM a b", "FROM image AS name"),
        ("FROM a\nUSER", "line 2: USER has no argument"),
    ],
)
def test_what_docker_would_refuse_is_an_error(crib, text, message):
    assert message in crib.error("analyze-dockerfile", filePath=crib.write("Dockerfile", text))

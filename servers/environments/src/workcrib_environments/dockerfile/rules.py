"""The rules for Dockerfiles."""

from typing import NamedTuple

from workcrib_core.models import Severity


class Rule(NamedTuple):
    severity: Severity
    hadolint: str  # the codes that turn it off in a `# hadolint ignore=` comment
    message: str  # {} stands for the detail
    fix: str


RULES = {
    "inline-secret": Rule(
        "high",
        "",
        "A secret in {} stays in the image or its history.",
        "Pass it with RUN --mount=type=secret, or at run time.",
    ),
    "copied-secret": Rule(
        "high", "", "{} is copied into the image.", "Mount it as a secret, or pass it at run time."
    ),
    "duplicate-stage": Rule("high", "DL3024", "An earlier stage is also named {}.", "Rename one."),
    "copy-from-itself": Rule(
        "high", "DL3023", "This stage copies from itself.", "Name an earlier stage."
    ),
    "copy-destination": Rule(
        "high",
        "DL3021",
        "Several files are copied to what is not marked as a folder.",
        "End the destination with /.",
    ),
    "invalid-port": Rule("high", "DL3011", "{} is not a port.", "Give a number up to 65535."),
    "malformed-exec-form": Rule(
        "high",
        "DL3025",
        "This {} is not valid JSON, so a shell gets it as it is.",
        'Use double quotes: ["program", "argument"].',
    ),
    "install-prompts": Rule(
        "high",
        "DL3014 DL3030 DL3034 DL3038",
        "{} stops the build if it asks for confirmation.",
        "Add -y.",
    ),
    "unpinned-image": Rule(
        "medium", "DL3006 DL3007", "{} may change at any build.", "Name a version or a digest."
    ),
    "root-user": Rule(
        "medium", "DL3002", "The last USER is root.", "Switch to another user at the end."
    ),
    "piped-download": Rule(
        "medium",
        "",
        "A download is run without being checked.",
        "Save it, check its checksum, and then run it.",
    ),
    "unverified-tls": Rule(
        "medium",
        "",
        "{} does not check the server's certificate.",
        "Drop that option, and install ca-certificates.",
    ),
    "world-writable": Rule(
        "medium", "", "Mode 777 lets any user change these files.", "Use chown and a narrower mode."
    ),
    "stale-package-index": Rule(
        "medium",
        "",
        "The cache keeps this update while a later install changes.",
        "Update and install in one RUN.",
    ),
    "overridden-instruction": Rule(
        "medium", "DL4003 DL4004 DL3012", "A later {} in this stage replaces this one.", "Keep one."
    ),
    "sudo": Rule("low", "DL3004", "sudo is used in a build step.", "Switch with USER."),
    "no-user": Rule(
        "low", "", "No USER is set, and {} runs as root.", "Add a USER other than root."
    ),
    "shell-form": Rule(
        "low",
        "DL3025",
        "A shell runs this {}, so the program may miss the stop signal.",
        'Write ["program", "argument"].',
    ),
    "relative-workdir": Rule(
        "low", "DL3000", "This WORKDIR depends on the base image's.", "Give an absolute path."
    ),
    "add-for-copy": Rule("low", "DL3020", "ADD is used for plain files.", "Use COPY."),
    "no-pipefail": Rule(
        "low",
        "DL4006",
        "If {} fails before the pipe, the build goes on.",
        "Start with `set -o pipefail`, or put it in SHELL.",
    ),
    "apt-command": Rule(
        "low", "DL3027", "apt has no stable interface for scripts.", "Use apt-get."
    ),
    "recommended-packages": Rule(
        "low",
        "DL3015",
        "apt-get also installs the recommended packages.",
        "Add --no-install-recommends.",
    ),
    "apt-lists": Rule(
        "low",
        "DL3009",
        "apt's package lists stay in the image.",
        "End this RUN with rm -rf /var/lib/apt/lists/*.",
    ),
    "apk-cache": Rule(
        "low", "DL3019", "apk's index stays in the image.", "Use apk add --no-cache."
    ),
    "pip-cache": Rule(
        "low", "DL3042", "pip's cache stays in the image.", "Add --no-cache-dir, or mount a cache."
    ),
    "rpm-cache": Rule(
        "low",
        "DL3032 DL3040",
        "{}'s cache stays in the image.",
        "End this RUN with its `clean all`.",
    ),
    "source-before-install": Rule(
        "low",
        "",
        "Any change to the source makes {} run again.",
        "Copy the manifests, install, and then copy the rest.",
    ),
    "maintainer": Rule("info", "DL4000", "MAINTAINER is deprecated.", "Use a LABEL."),
}

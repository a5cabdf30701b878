# Code checks these: see anyfile.py and omissions.py.
defaults: {topic: security, severity: high, tests: same}
rules:
  secret:
    severity: critical
    title: "A secret is written in the file ({})."
    reason: Everyone who can read the repository or its history can use it.
    fix: Revoke it, and read the new one from the environment or a secret store.
    any:
      example_file: settings.ini
      fires_on: url = https://builder:not-a-real-password-1@registry.example/
      quiet_on: url = https://builder:${PASSWORD}@registry.example/

  conflict-marker:
    topic: correctness
    title: A merge conflict is left unresolved.
    reason: The file holds both sides and the markers between them.
    fix: Keep the right lines, and remove the markers.
    any:
      example_file: notes.txt
      fires_on: "<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> topic\n"
      quiet_on: "Heading\n=======\n"

  hidden-direction:
    tests: low
    title: An invisible character changes the direction of the text.
    reason: The code that a reviewer sees may differ from the code that runs.
    fix: Remove it, or write it as an escape.
    any:
      example_file: access.js
      fires_on: "const role = 'user\u202e';"
      quiet_on: const role = 'user\u202e';

  destructive-migration:
    topic: correctness
    tests: skip
    title: "A migration destroys data: {}."
    reason: It cannot be undone, and code that is still running may need the data.
    fix: Stop using the data in one release, back it up, and drop it in a later one.
    any:
      example_file: migrations/0007.sql
      fires_on: ALTER TABLE users DROP COLUMN email;
      quiet_on: "-- migrate:down\nALTER TABLE users DROP COLUMN email;\n"

  workflow-injection:
    title: "A workflow's script holds {}, which a stranger can write."
    reason: It is pasted in before the script runs, so it can run commands with the job's secrets.
    fix: Pass it through env, and quote the variable in the script.
    any:
      example_file: .github/workflows/greet.yml
      fires_on: |
        - run: |
            echo "${{ github.event.issue.title }}"
      quiet_on: |
        - run: echo "$TITLE"
          env:
            TITLE: ${{ github.event.issue.title }}

  workflow-untrusted-checkout:
    title: A pull_request_target workflow checks out the pull request's code.
    reason: Any step that builds it runs a stranger's code with the repository's secrets.
    fix: Use the pull_request event, or run nothing from the checkout.
    any:
      example_file: .github/workflows/check.yml
      fires_on: "on: pull_request_target\nwith:\n  ref: ${{ github.event.pull_request.head.sha }}\n"
      quiet_on: "on: pull_request\nwith:\n  ref: ${{ github.event.pull_request.head.sha }}\n"

  no-tests:
    topic: change
    severity: info
    title: "The change adds or alters {} of source, and no test."
    reason: Nothing shows that the new behaviour works, or keeps it working.
    fix: Add a test, unless the behaviour is unchanged.
    any:
      fires_on: "--- a/cart.py\n+++ b/cart.py\n@@ -1 +1 @@\n-LIMIT = 5\n+LIMIT = 6\n"
      quiet_on: "--- a/cart.py\n+++ b/cart.py\n@@ -1 +1 @@\n-# a limt\n+# a limit\n"

  removed-public-function:
    topic: change
    severity: medium
    title: "A public function is removed: {}."
    reason: Callers outside this change will break.
    fix: Check that nothing else calls it, or deprecate it first.
    any:
      fires_on: "--- a/cart.go\n+++ b/cart.go\n@@ -3 +2,0 @@\n-func Total() int { return 0 }\n"
      quiet_on: "--- a/cart.go\n+++ b/cart.go\n@@ -3 +2,0 @@\n-func total() int { return 0 }\n"

  stale-lockfile:
    topic: change
    severity: medium
    title: "Dependencies changed, but {} did not."
    reason: Installs from the lockfile fail, or get other versions than the manifest asks for.
    fix: Run the package manager, and commit the lockfile.
    any:
      fires_on: "--- a/package.json\n+++ b/package.json\n@@ -5 +5 @@\n-\"tiny\": \"^1.0.0\"\n+\"tiny\": \"^2.0.0\"\n"
      quiet_on: "--- a/package.json\n+++ b/package.json\n@@ -2 +2 @@\n-\"version\": \"1.0.0\"\n+\"version\": \"2.0.0\"\n"

  hot-function:
    topic: performance
    severity: medium
    title: One function takes 5% or more of a profile itself.
    reason: Making anything else faster gains little.
    fix: Call it less often, cache its result, or make it cheaper.
    any:
      example_file: stacks.folded
      fires_on: "main;parse 90\nmain 10\n"
      quiet_on: "(idle) 99\nmain;parse 1\n"

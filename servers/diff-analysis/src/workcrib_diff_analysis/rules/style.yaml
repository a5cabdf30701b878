defaults: {topic: style, severity: low, tests: same}
rules:
  complex-function:
    severity: medium
    title: "Too many paths through one function: {}."
    reason: Each path needs a test, and a reader must keep all in mind.
    fix: Move groups of branches into functions, or replace them with a table.
    any:
      fires_on: "def f(a):\n    return a[0] or a[1] or a[2] or a[3] or a[4] or a[5] or a[6] or a[7] or a[8] or a[9] or a[10]\n"
      quiet_on: "def f(a):\n    return any(a)\n"
  deep-nesting:
    title: "Too many levels of nesting: {}."
    reason: The innermost lines depend on every condition above them.
    fix: Return early, or move the inner blocks into a function.
    any:
      fires_on: "def f(a):\n for b in a:\n  for c in b:\n   for d in c:\n    for e in d:\n     if e:\n      return e\n"
      quiet_on: "def f(a):\n for b in a:\n  if b:\n   return b\n"
  long-function:
    title: "Too many lines in one function: {}."
    reason: It no longer fits a screen, and seldom does one thing.
    fix: Split it at its steps.
    any:
      fires_on: "def f():\n    start()\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n    end()\n"
      quiet_on: "def f():\n    start()\n    end()\n"
  many-parameters:
    title: "Too many parameters: {}."
    reason: Callers mix up their order.
    fix: Group those that belong together in one object.
    any:
      fires_on: "def f(a, b, c, d, e, g, h): ...\n"
      quiet_on: "def f(self, a, b, c, d, e, g): ...\n"

  unused:
    title: "{}."
    reason: It misleads the reader, and may be the trace of a mistake.
    fix: Use it or remove it.
    python:
      ruff: [F401, F841]
      fires_on: "def f():\n    total = 1\n    return 2\n"
      quiet_on: "def f():\n    total = 1\n    return total\n"

  unreachable:
    title: This statement can never run.
    reason: The one before it always leaves the block.
    fix: Remove it, or move it before the jump.
    hint: 'return|throw|raise'
    python:
      match: {kind: expression_statement, follows: {any: [{kind: return_statement}, {kind: raise_statement}]}, not: {has: {kind: yield}}}
      fires_on: "def f():\n    return 1\n    close()\n"
      quiet_on: "def f(a):\n    if a:\n        return 1\n    close()\n"
    javascript:
      match: {kind: expression_statement, follows: {any: [{kind: return_statement}, {kind: throw_statement}]}}
      aliases: [no-unreachable]
      fires_on: function f() { return 1; close(); }
      quiet_on: function f(a) { if (a) return 1; close(); }

  simplify:
    title: "{}."
    reason: The shorter form says the same, and is what readers expect.
    fix: Write it as the message says.
    python:
      ruff: [SIM101, SIM102, SIM103, SIM110, SIM118, SIM201, E711, E712, E713, C400, C416, PERF401, F541]
      fires_on: missing = user == None
      quiet_on: missing = user is None

  needless-branch:
    title: A branch only returns true or false.
    reason: The condition is that value already.
    fix: Return the condition.
    hint: 'return (true|false)'
    match: {kind: if_statement, regex: '^if[^{};]*\{\s*return (true|false);?\s*\}\s*else\s*\{\s*return (true|false);?\s*\}$', not: {inside: {any: [{kind: if_statement}]}}}
    javascript:
      fires_on: function f(a) { if (a > 1) { return true; } else { return false; } }
      quiet_on: function f(a) { if (a > 1) { return true; } else { return g(a); } }
    go:
      fires_on: func f(a int) bool { if a > 1 { return true } else { return false } }
      quiet_on: func f(a int) bool { if a > 1 { return true } else { return g(a) } }
    java:
      fires_on: boolean f(int a) { if (a > 1) { return true; } else { return false; } }
      quiet_on: boolean f(int a) { if (a > 1) { return true; } else { return g(a); } }

  unclosed-file:
    title: A file is opened outside a with block.
    reason: It stays open if an exception comes first.
    fix: Open it in a with block.
    python:
      ruff: [SIM115]
      fires_on: text = open(path).read()
      quiet_on: "with open(path) as file:\n    text = file.read()\n"

  lost-cause:
    title: An exception is raised in a handler without its cause.
    reason: The trace then reads as a second failure.
    fix: Add `from error`, or `from None`.
    python:
      ruff: [B904]
      fires_on: "try:\n    run()\nexcept OSError:\n    raise RuntimeError\n"
      quiet_on: "try:\n    run()\nexcept OSError as error:\n    raise RuntimeError from error\n"

  var:
    title: A variable is declared with var.
    reason: It leaks out of its block.
    fix: Use const or let.
    javascript:
      hint: '\bvar\b'
      match: {kind: variable_declaration}
      aliases: [no-var]
      fires_on: var total = 0;
      quiet_on: let total = 0;

  loose-equality:
    title: == converts its sides before it compares.
    reason: The empty string, 0 and false then all count as equal.
    fix: Use === or !==.
    javascript:
      hint: '[^=!][=!]=[^=]'
      match: {kind: binary_expression, has: {field: operator, regex: '^[=!]=$'}, not: {has: {kind: 'null'}}}
      aliases: [eqeqeq]
      fires_on: if (count == "0") stop();
      quiet_on: if (count == null) stop();

  thrown-text:
    title: A string is thrown.
    reason: It has no stack trace, and no message for handlers that expect one.
    fix: Throw an Error.
    javascript:
      hint: throw
      match: {kind: throw_statement, has: {any: [{kind: string}, {kind: template_string}]}}
      aliases: [no-throw-literal]
      fires_on: throw "not found";
      quiet_on: throw new Error("not found");

  unwrapped-error:
    title: An error is formatted into another without %w.
    reason: errors.Is and errors.As can no longer find it.
    fix: Use %w.
    go:
      call: 'fmt\.Errorf'
      arguments: ', err\)$'
      unless: '%w'
      aliases: [errorlint]
      fires_on: 'wrapped := fmt.Errorf("save: %v", err)'
      quiet_on: 'wrapped := fmt.Errorf("save: %w", err)'

  broad-catch:
    title: Throwable is caught.
    reason: That takes in errors, such as running out of memory, that nothing can mend.
    fix: Catch the exceptions that you expect.
    java:
      hint: Throwable
      match: {kind: catch_type, regex: '^Throwable$'}
      fires_on: try { run(); } catch (Throwable t) { retry(); }
      quiet_on: try { run(); } catch (IOException e) { retry(); }

defaults: {topic: correctness, severity: medium}
rules:
  swallowed-error:
    title: An error is caught and dropped without a word.
    reason: The program goes on as if all were well, and the cause is lost.
    fix: Handle it, log it or pass it on. If dropping it is right, say why in a comment.
    python:
      hint: '\bexcept\b[^\n]*:\s*(pass|continue|\.\.\.)'
      match: {kind: except_clause, regex: '^except(\s+\(?(Base)?Exception\)?(\s+as \w+)?)?\s*:\s*(pass|continue|\.\.\.)$'}
      aliases: [S110, S112, BLE001, E722, broad-except]
      fires_on: |
        try:
            save(order)
        except Exception:
            pass
      quiet_on: |
        try:
            remove(path)
        except FileNotFoundError:
            pass
    javascript:
      hint: '\bcatch\b[^{]*\{\s*\}'
      match: {kind: catch_clause, has: {field: body, regex: '^\{\s*\}'}}
      unless: '^catch\s*\((_|ignore)'
      aliases: [no-empty]
      fires_on: try { save(order); } catch (error) {}
      quiet_on: try { save(order); } catch (error) { /* the next sync saves it */ }
    go:
      hint: 'err != nil \{\s*\}'
      match:
        kind: if_statement
        all: [{has: {field: condition, regex: '^err != nil$'}}, {has: {field: consequence, regex: '^\{\s*\}$'}}]
      aliases: [staticcheck, revive]
      fires_on: |
        if err != nil {
        }
      quiet_on: |
        if err != nil {
            return err
        }
    java:
      hint: '\bcatch\b[^{]*\{\s*\}'
      match: {kind: catch_clause, has: {field: body, regex: '^\{\s*\}$'}}
      unless: '\b(ignored?|expected|unused|_)\)'
      fires_on: try { save(order); } catch (IOException e) {}
      quiet_on: try { save(order); } catch (IOException ignored) {}

  swallowed-rejection:
    severity: low
    tests: skip
    title: A promise's failure is dropped without a word.
    reason: The program goes on as if all were well, and the cause is lost.
    fix: Handle it or log it. If dropping it is right, say why in a comment.
    javascript:
      call: '\.catch'
      arguments: '^\((\(\w*\)|\w+)\s*=>\s*\{\s*\}\)$'
      fires_on: save(order).catch(() => {});
      quiet_on: save(order).catch(report);

  nil-for-error:
    title: A function returns no error just where it met one.
    reason: Its caller takes the failure for success.
    fix: Return the error. If dropping it is right, say why in a comment.
    go:
      hint: 'err != nil \{\s*return (.*, )?nil\s*\}'
      match:
        kind: if_statement
        all: [{has: {field: condition, regex: '^err != nil$'}}, {has: {field: consequence, regex: '^\{\s*return (.*, )?nil\s*\}$'}}]
        inside:
          stopBy: {any: [{kind: func_literal}, {kind: function_declaration}, {kind: method_declaration}]}
          has: {field: result, regex: '\berror\)?$'}
      unless: 'return .*\berr\b'
      aliases: [nilerr]
      fires_on: |
        func save() error {
            if err := write(); err != nil {
                return nil
            }
            return nil
        }
      quiet_on: |
        func find() *User {
            if err := read(); err != nil {
                return nil
            }
            return user
        }

  discarded-error:
    severity: low
    tests: skip
    title: The error of a call that often fails is discarded.
    reason: The value beside it is then empty or nil, and fails later and elsewhere.
    fix: Check the error.
    go:
      hint: '_ :?= '
      match:
        any: [{kind: short_var_declaration}, {kind: assignment_statement}]
        regex: '^(\w+, )?_ :?= (os\.(Open|Create|ReadFile|WriteFile)|io\.ReadAll|json\.Unmarshal|strconv\.(Atoi|Parse\w+)|http\.(Get|Post|NewRequest)|sql\.Open|(db|tx)\.(Query|Exec|Commit)\w*)\('
      aliases: [errcheck]
      fires_on: file, _ := os.Open(path)
      quiet_on: value, _ := cache[key]

  bare-except:
    severity: low
    title: A bare except also catches Ctrl-C and exit.
    reason: The program can then not be stopped, and hides its own bugs.
    fix: Name the exceptions that you expect.
    python:
      ruff: [E722]
      yields_to: py-swallowed-error
      fires_on: "try:\n    run()\nexcept:\n    retry()\n"
      quiet_on: "try:\n    run()\nexcept OSError:\n    retry()\n"

  return-in-finally:
    title: A jump out of finally discards the exception.
    reason: Whatever the try block threw is lost without a trace.
    fix: Return after the finally block.
    hint: finally
    match: {kind: finally_clause, has: {has: {kind: return_statement}}}
    python:
      hint: null
      match: null
      ruff: [B012]
      fires_on: "def f():\n    try:\n        run()\n    finally:\n        return 1\n"
      quiet_on: "def f():\n    try:\n        return run()\n    finally:\n        close()\n"
    javascript:
      aliases: [no-unsafe-finally]
      fires_on: function f() { try { run(); } finally { return 1; } }
      quiet_on: function f() { try { return run(); } finally { close(); } }
    java:
      fires_on: int f() { try { run(); } finally { return 1; } }
      quiet_on: int f() { try { return run(); } finally { close(); } }

  syntax-error:
    severity: high
    title: "The file is not valid Python: {}."
    reason: It cannot be imported.
    fix: Correct the syntax.
    python:
      fires_on: "def f(:\n    pass\n"
      quiet_on: "def f[T](x: T):\n    pass\n"

  undefined-name:
    severity: high
    whole: true
    title: "{}."
    reason: The line raises NameError when it runs.
    fix: Define or import the name, or correct its spelling.
    python:
      ruff: [F821, F823]
      fires_on: "import math\n\nroot = maths.sqrt(2)\n"
      quiet_on: "import math\n\nroot = math.sqrt(2)\n"

  mutable-default:
    title: A default argument is a list, dict or set.
    reason: It is made once, so what one call puts in it is there in the next.
    fix: Default to None, and make the value in the function.
    python:
      ruff: [B006]
      aliases: [dangerous-default-value]
      fires_on: "def add(item, items=[]):\n    items.append(item)\n"
      quiet_on: "def add(item, items=()):\n    return (*items, item)\n"

  identity-comparison:
    title: A value is compared by identity with a literal.
    reason: Equal values may be different objects, so the result is a matter of chance.
    python:
      ruff: [F632]
      fix: Use == or !=.
      fires_on: done = status is "done"
      quiet_on: done = status is None
    java:
      hint: '[=!]=\s*"|"\s*[=!]='
      match: {kind: binary_expression, all: [{has: {field: operator, regex: '^[=!]=$'}}, {has: {kind: string_literal}}]}
      fix: Use equals.
      fires_on: boolean done = status == "done";
      quiet_on: boolean done = "done".equals(status);

  nan-comparison:
    title: A value is compared with NaN.
    reason: NaN equals nothing, itself included.
    fix: Use the language's isNaN.
    hint: NaN
    match: {kind: binary_expression, all: [{has: {field: operator, regex: '^[=!]==?$'}}, {has: {regex: '^(\w+\.)?NaN(\(\))?$'}}]}
    javascript:
      aliases: [use-isnan]
      fires_on: if (price === NaN) skip();
      quiet_on: if (Number.isNaN(price)) skip();
    go:
      fires_on: missing := price == math.NaN()
      quiet_on: missing := math.IsNaN(price)
    java:
      fires_on: boolean missing = price == Double.NaN;
      quiet_on: boolean missing = Double.isNaN(price);

  always-true-assert:
    tests: same
    title: An assertion on a tuple always passes.
    reason: A tuple with anything in it is true.
    fix: Remove the parentheses around the condition and its message.
    python:
      ruff: [F631]
      fires_on: assert (total == 3, "wrong total")
      quiet_on: assert total == 3, "wrong total"

  bad-format:
    whole: true
    title: "A format string does not fit its values: {}."
    reason: The line raises an error when it runs.
    fix: Give one value for each placeholder.
    python:
      ruff: [F501, F502, F505, F507, F524, PLE1205, PLE1206]
      fires_on: "import sys\n\ntext = '%s of %s' % (sys.argv,)\n"
      quiet_on: "import sys\n\ntext = '%s of %s' % (sys.argv, 2)\n"

  repeated-key:
    title: A dict has the same key twice.
    reason: The first value is silently lost.
    fix: Remove or rename one.
    python:
      ruff: [F601]
      fires_on: 'limits = {"free": 1, "free": 5}'
      quiet_on: 'limits = {"free": 1, "paid": 5}'

  lost-task:
    severity: low
    title: Nothing keeps a reference to a new task.
    reason: The event loop holds tasks weakly, so it may vanish before it ends.
    fix: Keep the task, or use a TaskGroup.
    python:
      ruff: [RUF006]
      fires_on: "async def start():\n    asyncio.create_task(sync())\n"
      quiet_on: "async def start():\n    await asyncio.create_task(sync())\n"

  no-timeout:
    severity: low
    tests: skip
    title: A request has no timeout.
    reason: requests waits for ever by default.
    fix: Pass timeout.
    python:
      ruff: [S113]
      fires_on: requests.get(url)
      quiet_on: requests.get(url, timeout=10)

  async-foreach:
    title: forEach is given an async function.
    reason: Nothing waits for those calls, and their failures go unhandled.
    fix: Use for…of with await, or Promise.all with map.
    javascript:
      call: '\.forEach'
      arguments: '^\(\s*async\b'
      fires_on: orders.forEach(async (order) => { await save(order); });
      quiet_on: await Promise.all(orders.map(async (order) => save(order)));

  assignment-in-condition:
    title: A condition assigns a constant where it should compare.
    reason: It changes the variable, and always takes the same branch.
    fix: Compare instead.
    hint: 'if ?\([\w.]+ = '
    match: {kind: parenthesized_expression, regex: '^\([\w.]+ = (true|false|null|\d+|["''][^"'']*["''])\)$', inside: {kind: if_statement}}
    javascript:
      aliases: [no-cond-assign]
      fires_on: if (user.role = "admin") grant();
      quiet_on: if (found = pattern.exec(text)) use(found);
    java:
      fires_on: if (admin = true) grant();
      quiet_on: if (admin == true) grant();

  close-before-check:
    title: Closing is deferred before the error is checked.
    reason: After an error the response is nil, and the deferred call panics.
    fix: Check the error first.
    go:
      hint: 'defer \w+\.Body\.Close'
      match:
        kind: defer_statement
        regex: '^defer \w+\.Body\.Close\(\)$'
        follows: {kind: short_var_declaration, regex: '^\w+, err := '}
        precedes: {kind: if_statement, regex: '^if err != nil'}
      fires_on: |
        response, err := http.Get(address)
        defer response.Body.Close()
        if err != nil {
            return err
        }
      quiet_on: |
        response, err := http.Get(address)
        if err != nil {
            return err
        }
        defer response.Body.Close()

  lost-cancel:
    title: A context's cancel function is discarded.
    reason: Its timer and goroutine stay until the parent context ends.
    fix: Keep the function, and defer it.
    go:
      hint: 'context\.With'
      match: {any: [{kind: short_var_declaration}, {kind: assignment_statement}], regex: '^\w+, _ :?= context\.With(Cancel|Timeout|Deadline)\('}
      aliases: [govet]
      fires_on: ctx, _ := context.WithTimeout(parent, time.Second)
      quiet_on: ctx, cancel := context.WithTimeout(parent, time.Second)

  inexact-decimal:
    title: A decimal is made from a floating-point literal.
    reason: 0.1 becomes 0.1000000000000000055…, which spoils sums of money.
    fix: Pass the number as a string.
    arguments: '^\(\d+\.\d*[1-46-9]\)$'
    python:
      call: '(decimal\.)?Decimal'
      aliases: [RUF032]
      fires_on: rate = Decimal(0.1)
      quiet_on: rate = Decimal("0.1")
    java:
      call: new BigDecimal
      fires_on: BigDecimal rate = new BigDecimal(0.1);
      quiet_on: BigDecimal rate = new BigDecimal("0.1");

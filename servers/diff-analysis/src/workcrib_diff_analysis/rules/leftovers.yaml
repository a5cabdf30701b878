defaults: {topic: leftovers, severity: medium, tests: same}
rules:
  debugger:
    title: A breakpoint is left in.
    reason: It stops the program and waits for someone who is not there.
    fix: Remove it.
    python:
      call: 'breakpoint|(i?pdb|pudb)\.set_trace|__import__\(.i?pdb.\)\.set_trace'
      aliases: [T100]
      fires_on: breakpoint()
      quiet_on: debugger.breakpoint(line)
    javascript:
      hint: debugger
      match: {kind: debugger_statement}
      aliases: [no-debugger]
      fires_on: debugger;
      quiet_on: const mode = "debugger";
    go:
      call: 'runtime\.Breakpoint|spew\.Dump'
      fires_on: runtime.Breakpoint()
      quiet_on: runtime.Gosched()

  debug-output:
    severity: low
    tests: skip
    not_in: '(^|/)(scripts?|build|bin|cli|cmd|tools)[/.]'
    title: This output looks like debugging left in.
    reason: It clutters the real output, and may show private data.
    fix: Remove it, or use the logger.
    python:
      call: 'print|pprint|pprint\.pprint'
      arguments: '^\((?:[\w.]+\)|f?["''](?i:debug|here|xxx|>>>)|f["''].*=\})'
      aliases: [T201, T203]
      fires_on: print("DEBUG", order)
      quiet_on: print("Saved the order.")
    javascript:
      call: 'console\.(log|debug|dir|trace)'
      aliases: [no-console]
      fires_on: console.log(order);
      quiet_on: console.error(failure);
    go:
      call: 'print(ln)?|fmt\.Print(ln|f)'
      match: {regex: '^print|%[#+]v|"(?i:debug|here|xxx|>>>)'}
      aliases: [forbidigo]
      fires_on: fmt.Printf("%#v\n", order)
      quiet_on: fmt.Println("Saved the order.")
    java:
      call: 'System\.out\.print(ln|f)?'
      fires_on: System.out.println(order);
      quiet_on: log.debug("{}", order);

  printed-trace:
    severity: low
    tests: skip
    title: An exception is only printed.
    reason: The trace bypasses the log, and the program goes on as if all were well.
    fix: Log it or pass it on.
    java:
      call: '\.printStackTrace'
      arguments: '^\(\)$'
      fires_on: e.printStackTrace();
      quiet_on: e.printStackTrace(writer);

  focused-test:
    severity: high
    title: A test is focused.
    reason: The other tests no longer run, and the build stays green.
    fix: Remove .only, or the f before the name.
    javascript:
      call: '(it|test|describe|context|suite|test\.describe)\.only(\.each)?|fit|fdescribe'
      arguments: '^\(\s*["''`\[]'
      aliases: [no-focused-tests, no-only-tests, no-exclusive-tests]
      fires_on: it.only("adds", () => {});
      quiet_on: chart.fit("width");
    go:
      call: '(ginkgo\.)?F(It|Describe|Context|When)'
      fires_on: FIt("adds", func() {})
      quiet_on: It("adds", func() {})

  skipped-test:
    severity: low
    title: A test is skipped on every run.
    reason: What it guarded can break unseen.
    fix: Mend or delete it, or skip it only under a condition.
    python:
      hint: '\.skip\b'
      match: {kind: decorator, regex: '^@(pytest\.mark|unittest)\.skip\b'}
      fires_on: "@pytest.mark.skip\ndef test_total():\n    assert total() == 3\n"
      quiet_on: "@pytest.mark.skipif(WINDOWS, reason='links')\ndef test_total():\n    assert total() == 3\n"
    javascript:
      call: '(it|test|describe|context|suite)\.skip|xit|xtest|xdescribe'
      arguments: '^\(\s*["''`]'
      aliases: [no-disabled-tests]
      fires_on: it.skip("adds", () => {});
      quiet_on: test.skip(isWindows, "needs links");
    go:
      call: 't\.Skip(f|Now)?'
      match: {not: {inside: {stopBy: end, any: [{kind: if_statement}, {kind: expression_case}, {kind: default_case}]}}}
      fires_on: func TestTotal(t *testing.T) { t.Skip("broken") }
      quiet_on: func TestTotal(t *testing.T) { if testing.Short() { t.Skip("slow") } }
    java:
      hint: '@(Disabled|Ignore)'
      match: {any: [{kind: marker_annotation}, {kind: annotation}], regex: '^@(Disabled|Ignore)\b'}
      fires_on: "@Disabled @Test void adds() {}"
      quiet_on: "@DisabledOnOs(WINDOWS) @Test void adds() {}"

  unchecked-expectation:
    tests: only
    example_file: tests/test_example
    title: This line looks like an assertion, but checks nothing.
    reason: The test passes whatever the value is.
    python:
      hint: '==|\.called_|\.assert_'
      match:
        kind: expression_statement
        has:
          any:
            - {kind: comparison_operator, regex: '=='}
            - {kind: attribute, regex: '\.assert_(not_)?called\w*$'}
        not: {inside: {stopBy: end, any: [{kind: with_statement}, {kind: try_statement}]}}
      whole: true
      aliases: [B015, B018]
      fix: Put assert before the comparison, or call the method.
      fires_on: "def test_total():\n    sum([1, 2]) == 3\n"
      quiet_on: "def test_total():\n    assert sum([1, 2]) == 3\n"
    javascript:
      call: expect
      match: {inside: {kind: expression_statement}}
      whole: true
      aliases: [valid-expect]
      fix: Add a matcher, such as toBe.
      fires_on: expect(total === 3);
      quiet_on: expect(total).toBe(3);

defaults: {topic: performance, severity: medium, tests: skip}
rules:
  query-in-loop:
    title: The database is queried once for each item.
    reason: Every turn costs a round trip, so the time grows with the data.
    fix: Fetch or write all the rows in one statement, with IN, a join or a batch.
    when: [per_item]
    unless: '\b(PRAGMA|CREATE|ALTER|DROP) '
    python:
      call: '(\w+\.)*_?(cursor|cur|conn|connection|db|session)\.(execute|query|scalars?|fetch(row|val)?)|\.objects\.(get|filter|create|get_or_create)|\.query\.(get|filter|filter_by)|\.find_one'
      fires_on: |
        for order in orders:
            cursor.execute("SELECT name FROM users WHERE id = ?", (order.user,))
      quiet_on: |
        for row in cursor.execute("SELECT name FROM users"):
            names.append(row)
    javascript:
      call: '(this\.)?(db|pool|client|conn|connection|knex|sequelize)\.(query|execute|raw)|\.(findOne|findById|findByPk|findUnique|findFirst|findMany|findOneBy)|(this\.)?db\.\w+\.find'
      fires_on: for (const order of orders) { await User.findById(order.user); }
      quiet_on: for (const user of await User.findMany()) { names.push(user.name); }
    go:
      call: '(\w+\.)*(db|DB|tx|conn|pool)\.(Query|QueryRow|Exec|Get|First|Find)(Context)?'
      fires_on: for _, id := range ids { db.QueryRow("SELECT name FROM users WHERE id = $1", id) }
      quiet_on: for _, u := range urls { values = append(values, u.Query()) }
    java:
      call: '\.(executeQuery|executeUpdate|queryForObject|queryForList)|(this\.)?\w*([rR]epo(sitory)?|[dD]ao)\.(find|get|count|exists)\w*|(em|entityManager)\.find'
      fires_on: |
        for (Order order : orders) { userRepository.findById(order.user()); }
      quiet_on: |
        for (User user : userRepository.findAllById(ids)) { names.add(user.name()); }

  request-in-loop:
    severity: low
    title: A request is sent for each item, one after another.
    reason: The waits add up.
    fix: Use a batch endpoint, or send several at a time.
    when: [in_turn]
    python:
      call: '(requests|httpx|(self\.)?(http_?)?(client|session))\.(get|post|put|patch|delete|request)|(urllib\.request\.)?urlopen'
      when: [per_item]
      fires_on: "for url in urls:\n    pages.append(requests.get(url, timeout=5))\n"
      quiet_on: "for attempt in range(3):\n    page = requests.get(url, timeout=5)\n"
    javascript:
      call: 'fetch|axios(\.(get|post|put|patch|delete))?|got'
      aliases: [no-await-in-loop]
      fires_on: for (const url of urls) { pages.push(await fetch(url)); }
      quiet_on: await Promise.all(urls.map((url) => fetch(url)));
    go:
      call: 'http\.(Get|Post)|(\w+\.)*\w*[cC]lient\.Do'
      fires_on: for _, url := range urls { http.Get(url) }
      quiet_on: for _, url := range urls { go func() { http.Get(url) }() }
    java:
      call: '\.(getForObject|getForEntity|postForObject|postForEntity)|\w*[cC]lient\.send'
      fires_on: |
        for (String url : urls) { rest.getForObject(url, Page.class); }
      quiet_on: for (int attempt = 0; attempt < 3; attempt++) { rest.getForObject(url, Page.class); }

  blocking-in-async:
    title: A blocking call stands in async code.
    reason: It stops the event loop, and so every other task, until it returns.
    python:
      ruff: [ASYNC210, ASYNC212, ASYNC220, ASYNC221, ASYNC222, ASYNC251]
      fix: Await the async counterpart, or use asyncio.to_thread.
      fires_on: "async def poll():\n    time.sleep(1)\n"
      quiet_on: "async def poll():\n    await asyncio.sleep(1)\n"
    javascript:
      call: '(\w+\.)?(readFile|writeFile|appendFile|readdir|exec|execFile|spawn|pbkdf2|scrypt|hash|compare|gzip|gunzip)Sync'
      when: [in_async]
      aliases: [no-sync]
      fix: Await the promise-based counterpart.
      fires_on: async function load() { return fs.readFileSync(path); }
      quiet_on: const settings = fs.readFileSync(path);

  blocking-file:
    severity: low
    title: A file is opened with a blocking call in async code.
    reason: A slow disk stops every other task.
    fix: Use asyncio.to_thread, or anyio's files.
    python:
      ruff: [ASYNC230]
      fires_on: "async def load(path):\n    return open(path).read()\n"
      quiet_on: "def load(path):\n    return open(path).read()\n"

  search-in-loop:
    severity: low
    title: A list is searched from its start on every turn of a loop.
    reason: The time grows with the product of the two lengths.
    fix: Build a set or a map once, before the loop.
    python:
      hint: '\b(if|and|or|while) .* in \w+\b|\.(index|count|remove)\('
      match:
        any:
          - {kind: comparison_operator, regex: '\sin \w+$'}
          - {kind: call, regex: '^\w+\.(index|count|remove)\('}
      when: [in_loop, on_list]
      fires_on: |
        seen = []
        for name in names:
            if name not in seen:
                seen.append(name)
      quiet_on: |
        seen = set()
        for name in names:
            if name not in seen:
                seen.add(name)
    javascript:
      call: '\.(includes|indexOf)'
      arguments: '^\([\w.\[\]]+\)$'
      when: [same_each_turn]
      fires_on: |
        const seen = [];
        for (const name of names) if (!seen.includes(name)) seen.push(name);
      quiet_on: for (const name of names) if (name.includes("@")) count++;
    go:
      call: 'slices\.(Contains|Index)'
      arguments: '^\(\w+,'
      when: [per_item]
      fires_on: for _, name := range names { if !slices.Contains(seen, name) { add(name) } }
      quiet_on: known := slices.Contains(seen, name)
    java:
      call: '\.(contains|indexOf)'
      when: [same_each_turn, on_list]
      fires_on: |
        List<String> seen = new ArrayList<>();
        for (String name : names) if (!seen.contains(name)) seen.add(name);
      quiet_on: |
        Set<String> seen = new HashSet<>();
        for (String name : names) if (!seen.contains(name)) seen.add(name);

  find-in-loop:
    severity: low
    title: An array is scanned on every turn of a loop.
    reason: The time grows with the product of the two lengths.
    fix: Build a Map once, before the loop.
    javascript:
      call: '\.(find|findIndex|filter|some)'
      arguments: '=>.*===?'
      when: [same_each_turn]
      fires_on: orders.map((order) => users.find((user) => user.id === order.user));
      quiet_on: orders.map((order) => order.lines.find((line) => line.id === wanted));

  nested-loop-join:
    severity: low
    title: Two nested loops compare every item with every other.
    reason: The time grows with the product of the two lengths.
    fix: Index one side by its key first, and look each item up.
    hint: '(\bfor|\.(forEach|map))\b(.*\n){0,4}.*(==|\.equals\()'
    match: {kind: binary_expression, has: {field: operator, regex: '^===?$'}}
    when: [joins_loops]
    python:
      match: {kind: comparison_operator, regex: '=='}
      fires_on: |
        for order in orders:
            for user in users:
                if user.id == order.user:
                    pairs.append((order, user))
      quiet_on: |
        for order in orders:
            for line in order.lines:
                if line.currency == order.currency:
                    count += 1
    javascript:
      yields_to: js-find-in-loop
      fires_on: for (const a of orders) for (const b of users) if (b.id === a.user) pair(a, b);
      quiet_on: for (const row of rows) for (const cell of row) if (cell === row[0]) count++;
    go:
      fires_on: for _, a := range orders { for _, b := range users { if b.ID == a.User { pair(a, b) } } }
      quiet_on: for _, row := range rows { for _, cell := range row { if cell == row[0] { count++ } } }
    java:
      match: {any: [{kind: binary_expression, has: {field: operator, regex: '^==$'}}, {kind: method_invocation, has: {field: name, regex: '^equals$'}}]}
      fires_on: |
        for (Order a : orders) for (User b : users) if (b.id().equals(a.user())) pair(a, b);
      quiet_on: |
        for (Order order : orders) for (Line line : order.lines()) if (line.id == order.id) count++;

  copy-in-loop:
    severity: low
    title: The whole result so far is copied on every turn.
    reason: The time grows with the square of its length.
    when: [in_loop, on_string]
    hint: '\+='
    python:
      hint: '= (\w+ \+ \[|(pd\.concat|np\.append)\()'
      match: {any: [{pattern: '$A = $A + [$$$]'}, {pattern: '$A = pd.concat([$A, $$$])'}, {pattern: '$A = np.append($A, $$$)'}]}
      when: [in_loop]
      fix: Append to one list, and join it once after the loop.
      fires_on: "for row in rows:\n    kept = kept + [row]\n"
      quiet_on: "for row in rows:\n    path = base + [row]\n"
    javascript:
      hint: '\.\.\.|\.concat\('
      match:
        any:
          - {pattern: '$A = [...$A, $$$]'}
          - {pattern: '$A = $A.concat($$$)'}
          - {kind: spread_element, regex: '^\.\.\.(acc|accumulator|memo)$'}
      when: [in_loop]
      fix: Add to one array or object in place.
      fires_on: 'rows.reduce((acc, row) => ({ ...acc, [row.id]: row }), {});'
      quiet_on: 'rows.map((row) => ({ ...row, seen: true }));'
    go:
      match: {kind: assignment_statement, regex: '^\w+ \+='}
      fix: Use strings.Builder.
      fires_on: "text := \"\"\nfor _, row := range rows { text += row }\n"
      quiet_on: "total := 0\nfor _, row := range rows { total += row }\n"
    java:
      match: {kind: assignment_expression, regex: '^\w+ \+='}
      fix: Use StringBuilder.
      fires_on: "String text = \"\";\nfor (String row : rows) { text += row; }\n"
      quiet_on: "int total = 0;\nfor (int row : rows) { total += row; }\n"

  front-of-list:
    severity: low
    title: A loop takes from or adds to the front of a list.
    reason: Every other item moves each time.
    fix: Use collections.deque.
    python:
      call: '\.(pop|insert)'
      arguments: '^\(0[,)]'
      when: [in_loop, on_list]
      fires_on: "queue = list(jobs)\nwhile queue:\n    run(queue.pop(0))\n"
      quiet_on: "queue = list(jobs)\nwhile queue:\n    run(queue.pop())\n"

  sum-of-lists:
    severity: low
    title: sum joins lists by copying them again and again.
    reason: The time grows with the square of the result's length.
    fix: Use itertools.chain.from_iterable.
    python:
      ruff: [RUF017]
      fires_on: flat = sum(rows, [])
      quiet_on: total = sum(prices, 0)

  regex-in-loop:
    severity: low
    title: The same pattern is compiled on every turn.
    reason: Compiling costs far more than matching.
    fix: Compile it once, outside the loop.
    arguments: '^\(("(\\.|[^"\\])*"|`[^`]*`)\)$'
    when: [in_loop]
    go:
      call: 'regexp\.(Must)?Compile'
      fires_on: for _, line := range lines { regexp.MustCompile("a+").MatchString(line) }
      quiet_on: for _, pattern := range patterns { regexp.MustCompile(pattern) }
    java:
      call: 'Pattern\.compile'
      fires_on: |
        for (String line : lines) { Pattern.compile("a+").matcher(line); }
      quiet_on: |
        for (String pattern : patterns) { Pattern.compile(pattern); }

  defer-in-loop:
    severity: low
    title: A defer stands in a loop.
    reason: It runs only when the function ends, so files and locks pile up.
    fix: Move the loop's body into a function.
    go:
      hint: defer
      match: {kind: defer_statement}
      when: [in_loop]
      fires_on: for _, file := range files { defer file.Close() }
      quiet_on: for _, file := range files { func() { defer file.Close() }() }

defaults: {topic: security, severity: high}
rules:
  sql-injection:
    title: A value is written into the text of an SQL statement.
    reason: Whoever controls the value can change the statement, and read or destroy any data.
    fix: Put a placeholder in the statement, and pass the value as a parameter.
    hint: '(?i)\bselect\s|"from \w+ |\binsert\s|\bupdate\s+\S+\s+set\b|\bdelete\s+from\b|(?-i:\b(WHERE|AND|OR)\s)'
    built: >-
      (?:(?i:^\W*(?:select\s.+?\sfrom\s+(?!(?:the|an?|this|your)\s+\w\w)\S+(?:\s+\w+)?\s+(?:where|(?:\w+\s+)?join|limit)|insert\s+(?:or\s+\w+\s+)?into\s+\S+\s*(?:\(|values)|update\s+\S+\s+set|delete\s+from\s+\S+\s+where))|^from [A-Z]\w*(?: \w+)? where\s|^\s*(?:WITH|SELECT|WHERE|AND|OR)\s).*?(?:[=<>]\s*|(?i:\blike\s+|\bin\s*\(|\blimit\s+|\boffset\s+|\bvalues\s*\((?:[^)]*,)?\s*))(?:\\?['"]%?)?§(?!\.)
    aliases: [S608]
    python:
      fires_on: |
        cursor.execute(f"SELECT * FROM users WHERE name = '{name}'")
      quiet_on: |
        cursor.execute(f"SELECT * FROM {TABLE} WHERE name = %s", (name,))
    javascript:
      match: {not: {inside: {kind: call_expression}}}
      fires_on: |
        db.query(`SELECT * FROM users WHERE id = ${req.params.id}`);
      quiet_on: |
        db.query(sql`SELECT * FROM users WHERE id = ${req.params.id}`);
    go:
      fires_on: |
        rows, err := db.Query(fmt.Sprintf("SELECT * FROM users WHERE name = '%s'", name))
      quiet_on: |
        rows, err := db.Query(fmt.Sprintf("SELECT * FROM users WHERE id = $%d", position))
    java:
      fires_on: |
        statement.executeQuery("SELECT * FROM users WHERE name = '" + name + "'");
      quiet_on: |
        connection.prepareStatement("SELECT * FROM users " + "WHERE name = ?");

  query-fragment:
    title: A value is written into a condition of a query builder.
    reason: The builder passes the text on as SQL, so whoever controls the value can change it.
    fix: Put a placeholder in the condition, and pass the value as a parameter.
    when: [condition_built]
    javascript:
      yields_to: js-sql-injection
      call: '\.(where|andWhere|orWhere|having|(and|or)?[wW]hereRaw|havingRaw)'
      fires_on: |
        query.where(`owner = '${owner}'`);
      quiet_on: |
        query.where(`${alias}.owner = :owner`, { owner });
    go:
      yields_to: go-sql-injection
      call: '\.(Where|Or|Having)'
      fires_on: db.Where(fmt.Sprintf("owner = '%s'", owner)).Find(&orders)
      quiet_on: db.Where(column+" = ?", owner).Find(&orders)

  sql-identifier:
    severity: low
    tests: skip
    title: A name or a clause is written into the text of an SQL statement.
    reason: These cannot be parameters, so one that a user chooses can change the statement.
    fix: Build it from a fixed list, or quote names with the driver.
    hint: '\b(SELECT|DELETE|DROP|ORDER BY)\b'
    built: '^\s*(?:(?:SELECT\s.+?|DELETE)\sFROM|DROP TABLE|(?:SELECT\s.+?)?ORDER BY|SELECT\s.+?\sWHERE)\s+§'
    aliases: [S608]
    python:
      yields_to: py-sql-injection
      fires_on: 'db.execute(f"SELECT id FROM users ORDER BY {column}")'
      quiet_on: 'db.execute(f"SELECT id FROM users ORDER BY {COLUMN}")'
    javascript:
      yields_to: js-sql-injection
      match: {not: {inside: {kind: call_expression}}}
      fires_on: 'db.query("SELECT id FROM " + table);'
      quiet_on: 'db.query("SELECT id FROM " + db.escapeId(table));'
    go:
      yields_to: go-sql-injection
      fires_on: 'db.Query("SELECT id FROM " + table)'
      quiet_on: 'db.Query("SELECT id FROM " + quoteName(table))'
    java:
      yields_to: java-sql-injection
      fires_on: 'statement.execute("DROP TABLE " + table);'
      quiet_on: 'statement.execute("DROP TABLE " + TABLE);'

  eval:
    title: Text is run as code.
    reason: Whoever controls any part of the text can do all that the program may.
    python:
      ruff: [S307, S102]
      aliases: [eval-used, exec-used]
      fix: Parse data with json.loads or ast.literal_eval, and choose functions from a dict.
      fires_on: result = eval(expression)
      quiet_on: model.eval()
    javascript:
      call: '(window\.|globalThis\.)?eval|(new )?Function|vm\.runIn(New|This)?Context'
      when: [last_not_fixed]
      aliases: [no-eval, no-new-func]
      fix: Parse data with JSON.parse, and choose functions from an object.
      fires_on: const result = eval(input);
      quiet_on: const result = redis.eval(script);
    java:
      call: '\w*[eE]ngine\.eval|\.parseExpression'
      when: [not_fixed]
      fix: Run only fixed scripts, and pass values as bindings.
      fires_on: engine.eval(script);
      quiet_on: engine.eval("1 + 1");

  timer-string:
    severity: medium
    title: A timer is given text, which it runs as code.
    reason: It is eval by another name.
    fix: Pass a function.
    javascript:
      call: '(window\.)?set(Timeout|Interval)'
      arguments: '^\(\s*["''`]'
      aliases: [no-implied-eval]
      fires_on: setTimeout("show(" + id + ")", 10);
      quiet_on: setTimeout(() => show(id), 10);

  command-injection:
    title: A command line is made from values and given to a shell.
    reason: A value with a semicolon or a backtick in it runs a command of its own.
    fix: Start the program without a shell, and pass its arguments as a list.
    python:
      call: 'os\.(system|popen)|system|subprocess\.get(status)?output|(asyncio\.)?create_subprocess_shell'
      when: [not_fixed]
      aliases: [S605]
      fires_on: os.system("tar xf " + name)
      quiet_on: os.system("clear")
    javascript:
      call: '((child_?[pP]rocess|cp|shell)\.)?exec(Sync|Async)?|require\(.(node:)?child_process.\)\.exec(Sync)?'
      arguments: '^\(\s*[\w"''`]'
      when: [not_fixed]
      aliases: [detect-child-process]
      fires_on: |
        const command = `tar xf ${name}`;
        exec(command);
      quiet_on: pattern.exec(`tar xf ${name}`);
    go:
      call: 'exec\.Command(Context)?'
      arguments: '"(/usr)?(/bin/)?(sh|bash|zsh|cmd|cmd\.exe)",\s*"[-/][cC]"'
      when: [last_not_fixed]
      fires_on: exec.Command("sh", "-c", "tar xf "+name).Run()
      quiet_on: exec.Command("tar", "xf", name).Run()
    java:
      call: '\.getRuntime\(\)\.exec|(runtime|rt)\.exec'
      unless: 'exec\(\s*new String\['
      when: [not_fixed]
      fires_on: Runtime.getRuntime().exec("tar xf " + name);
      quiet_on: Runtime.getRuntime().exec(new String[] {"tar", "xf", name});

  shell:
    title: A shell runs a command that is not fixed.
    reason: The shell reads every value in the command as syntax.
    fix: Start the program without a shell, and pass its arguments as a list.
    python:
      call: '((subprocess|sp)\.)?(run|call|check_call|check_output|Popen)'
      hint: 'shell\s*=\s*True'
      arguments: '\bshell\s*=\s*True'
      when: [not_fixed]
      aliases: [S602]
      fires_on: subprocess.run(f"tar xf {name}", shell=True)
      quiet_on: subprocess.run("ls | wc -l", shell=True)
    javascript:
      severity: medium
      call: '(\w+\.)?(spawn|execFile)(Sync)?'
      arguments: '\bshell:\s*true'
      when: [not_fixed]
      fires_on: 'spawn(command, { shell: true });'
      quiet_on: 'spawn(command, { shell: false });'
    java:
      call: new ProcessBuilder
      arguments: '"(/bin/)?(sh|bash|cmd|cmd\.exe)",\s*"[-/][cC]"'
      when: [last_not_fixed]
      fires_on: new ProcessBuilder("sh", "-c", command).start();
      quiet_on: new ProcessBuilder("tar", "xf", name).start();

  raw-html:
    severity: medium
    title: A value goes into a page as HTML, unescaped.
    reason: Markup in the value runs as script in the reader's browser.
    fix: Insert it as text, or pass it through a sanitiser.
    python:
      call: 'mark_safe|(markupsafe\.)?Markup'
      when: [put_together]
      aliases: [S308, S704]
      fires_on: mark_safe(f"<b>{name}</b>")
      quiet_on: mark_safe(f"<b>{escape(name)}</b>")
    javascript:
      hint: '(inner|outer)HTML'
      match:
        any: [{kind: assignment_expression}, {kind: augmented_assignment_expression}]
        has: {field: left, regex: '\.(inner|outer)HTML$'}
      when: [last_not_fixed]
      fires_on: box.innerHTML = "<b>" + name + "</b>";
      quiet_on: box.innerHTML = "";
    go:
      call: 'template\.(HTML|JS)'
      when: [not_fixed]
      fires_on: body := template.HTML(comment)
      quiet_on: body := template.HTML("<br>")

  written-html:
    severity: medium
    title: A value is written to the page as HTML, unescaped.
    reason: Markup in the value runs as script in the reader's browser.
    fix: Escape the value, or use a template that does.
    javascript:
      call: 'document\.write(ln)?|\.insertAdjacentHTML'
      when: [last_not_fixed]
      fires_on: document.write(location.hash);
      quiet_on: document.write("<hr>");
    java:
      call: '\.getWriter\(\)\.(print|println|write)'
      when: [requested]
      fires_on: response.getWriter().println("Hello " + request.getParameter("name"));
      quiet_on: response.getWriter().println(escapeHtml(request.getParameter("name")));

  reflected-html:
    title: Part of the request is sent back inside HTML.
    reason: A link with markup in it runs as script for whoever follows it.
    fix: Escape the value, or render a template that does.
    when: [html_requested]
    python:
      call: 'HttpResponse|HTMLResponse|(flask\.)?make_response'
      fires_on: HttpResponse("<h1>" + request.GET["name"])
      quiet_on: HttpResponse("<h1>" + escape(request.GET["name"]))
    go:
      call: 'fmt\.Fprint(f|ln)?|io\.WriteString'
      fires_on: fmt.Fprintf(w, "<h1>%s</h1>", r.FormValue("name"))
      quiet_on: fmt.Fprintf(w, "<h1>%s</h1>", html.EscapeString(r.FormValue("name")))
    javascript:
      call: 'res(ponse)?\.(send|write|end)'
      fires_on: res.send(`<h1>${req.query.name}</h1>`);
      quiet_on: res.send(`<h1>${escape(req.query.name)}</h1>`);

  dangerous-html:
    severity: medium
    title: dangerouslySetInnerHTML is given a value that is not sanitised here.
    reason: React does not escape it, so markup in the value runs as script.
    fix: Render it as a child, or pass it through a sanitiser such as DOMPurify.
    javascript:
      jsx: true
      hint: dangerouslySetInnerHTML
      match: {kind: pair, regex: '^__html', inside: {kind: jsx_attribute, stopBy: end}}
      when: [last_not_fixed]
      aliases: [no-danger]
      fires_on: 'const view = <p dangerouslySetInnerHTML={{ __html: comment }} />;'
      quiet_on: 'const view = <p dangerouslySetInnerHTML={{ __html: DOMPurify.sanitize(comment) }} />;'

  template-injection:
    title: A template's own text is made from values.
    reason: Template syntax in a value runs on the server.
    fix: Keep the template fixed, and pass the values as its context.
    python:
      call: '(flask\.)?render_template_string|jinja2\.Template'
      when: [put_together]
      fires_on: render_template_string(f"Hello {name}")
      quiet_on: render_template_string("Hello {{ name }}", name=name)

  autoescape-off:
    severity: medium
    title: Jinja's escaping is turned off.
    reason: Every value then reaches the page as HTML.
    fix: Use autoescape=select_autoescape().
    python:
      call: '(jinja2\.)?Environment'
      arguments: 'autoescape\s*=\s*False'
      aliases: [S701]
      fires_on: env = Environment(autoescape=False)
      quiet_on: env = Environment(autoescape=True)

  path-traversal:
    title: A path from the request is opened as it is.
    reason: A name such as ../../etc/passwd reaches any file that the server can read.
    fix: Resolve the path, and check that it lies inside the intended folder.
    unless: '(?i)secure_filename|safe_join|base(name)?\(|sanitize|\broot:'
    python:
      call: 'open|(flask\.)?send_file|FileResponse|os\.(remove|unlink)|shutil\.rmtree'
      when: [first_requested]
      fires_on: open("/srv/" + request.args["name"])
      quiet_on: open("/srv/" + secure_filename(request.args["name"]))
    javascript:
      call: 'fs(\.promises)?\.(readFile|createReadStream|writeFile|unlink)(Sync)?|res\.(sendFile|download)'
      when: [first_requested]
      fires_on: fs.readFile(path.join(base, req.params.name), done);
      quiet_on: fs.writeFile(target, req.body.text, done);
    go:
      call: 'os\.(Open(File)?|ReadFile|Create|Remove(All)?)|ioutil\.ReadFile|http\.ServeFile'
      when: [requested]
      fires_on: data, err := os.ReadFile("/srv/" + r.FormValue("name"))
      quiet_on: data, err := os.ReadFile("/srv/" + filepath.Base(r.FormValue("name")))
    java:
      call: 'new File(InputStream|Reader)?|Paths\.get|Path\.of'
      when: [requested]
      fires_on: new File(base, request.getParameter("name"));
      quiet_on: new File(base, "index.html");

  open-redirect:
    severity: medium
    title: The request chooses where to redirect.
    reason: A link to your site can then lead to a stranger's.
    fix: Accept only local paths, or a fixed list of hosts.
    when: [address_requested]
    go:
      call: 'http\.Redirect|(c|ctx)\.Redirect'
      fires_on: http.Redirect(w, r, r.FormValue("next"), http.StatusFound)
      quiet_on: http.Redirect(w, r, "/search?q="+r.FormValue("q"), http.StatusFound)
    python:
      call: '(flask\.)?redirect|HttpResponseRedirect'
      fires_on: redirect(request.args["next"])
      quiet_on: redirect(url_for("search", q=request.args["q"]))
    javascript:
      call: 'res\.redirect'
      fires_on: res.redirect(req.query.next);
      quiet_on: res.redirect("/search?q=" + req.query.q);
    java:
      call: '\.sendRedirect'
      fires_on: response.sendRedirect(request.getParameter("next"));
      quiet_on: response.sendRedirect("/home");

  request-forgery:
    title: The request chooses which address the server fetches.
    reason: A visitor can then reach the internal network through the server.
    fix: Check the host against a fixed list.
    when: [address_requested]
    python:
      call: '(requests|httpx)\.(get|post|put|head|delete)|(urllib\.request\.)?urlopen'
      fires_on: requests.get(request.args["url"], timeout=5)
      quiet_on: requests.get(f"{base}/search?q={request.args['q']}", timeout=5)
    javascript:
      call: 'fetch|got|axios(\.(get|post|put|head|delete))?|https?\.(get|request)'
      fires_on: fetch(req.query.url);
      quiet_on: fetch(base + "/search?q=" + req.query.q);
    go:
      call: 'http\.(Get|Post|Head|NewRequest(WithContext)?)'
      fires_on: response, err := http.Get(r.FormValue("url"))
      quiet_on: response, err := http.Get(fmt.Sprintf("%s/?q=%s", base, r.FormValue("q")))
    java:
      call: 'new URL|\w*[rR]estTemplate\.(getFor\w+|postFor\w+|exchange)'
      fires_on: new URL(request.getParameter("url")).openStream();
      quiet_on: new URL(base + request.getParameter("page")).openStream();

  unsafe-extraction:
    severity: medium
    title: A tar archive is unpacked without a filter.
    reason: Before Python 3.14, a member such as ../../x is written outside the folder.
    fix: Pass filter="data".
    python:
      call: '\.extractall'
      match: {inside: {kind: block, stopBy: end, inside: {regex: 'tarfile\.open\(', not: {regex: 'ZipFile'}}}}
      unless: '\b(filter|members)\s*='
      aliases: [S202]
      fires_on: |
        with tarfile.open(upload) as archive:
            archive.extractall(folder)
      quiet_on: |
        with tarfile.open(upload) as archive:
            archive.extractall(folder, filter="data")

  unsafe-deserialization:
    title: Data is loaded in a format that can run code.
    reason: Whoever wrote the data chooses which objects are built, and so what runs.
    fix: Use JSON or another plain format for anything that others could have written.
    python:
      ruff: [S301, S302]
      fires_on: session = pickle.loads(cookie)
      quiet_on: cookie = pickle.dumps(session)
    javascript:
      call: '(\w+\.)?unserialize'
      fires_on: const session = serializer.unserialize(cookie);
      quiet_on: const session = JSON.parse(cookie);
    java:
      call: 'new (java\.\w+\.)?(ObjectInputStream|XMLDecoder)|\.enableDefaultTyping'
      fires_on: Object session = new ObjectInputStream(body).readObject();
      quiet_on: new ObjectOutputStream(body).writeObject(session);

  unsafe-yaml:
    title: YAML is loaded with a loader that builds any object.
    reason: A tag in the document can call any Python function.
    fix: Use yaml.safe_load.
    python:
      call: 'yaml\.(unsafe_)?load(_all)?'
      unless: 'Safe|BaseLoader|safe_loader'
      match: {not: {inside: {kind: module, stopBy: end, regex: 'ruamel|\bYAML\('}}}
      aliases: [S506]
      fires_on: settings = yaml.load(text)
      quiet_on: settings = yaml.load(text, Loader=yaml.SafeLoader)

  xml-entities:
    title: An XML parser is told to resolve external entities.
    reason: A document can then read the server's files and call its network.
    fix: Leave external entities and DTDs off.
    python:
      call: '(\w+\.)*XMLParser'
      arguments: 'resolve_entities\s*=\s*True'
      fires_on: parser = etree.XMLParser(resolve_entities=True)
      quiet_on: parser = etree.XMLParser(resolve_entities=False)
    java:
      call: '\.set(Feature|Property)'
      arguments: '(?i)external.\w*.?entities"?,\s*true|disallow-doctype-decl",\s*false'
      fires_on: factory.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, true);
      quiet_on: factory.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);

  xml-defaults:
    severity: medium
    title: An XML parser is made with its defaults, which resolve external entities.
    reason: A document can then read the server's files and call its network.
    fix: Set the feature disallow-doctype-decl, or turn external entities and DTDs off.
    java:
      call: '(DocumentBuilder|SAXParser|XMLInput)Factory\.new(Instance|Factory)'
      match:
        inside:
          stopBy: end
          kind: method_declaration
          regex: '\.parse\(|\.createXML\w+Reader\('
          not: {regex: 'set(Feature|Property|Attribute|EntityResolver)'}
      fires_on: |
        Document read(InputStream body) {
          return DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(body);
        }
      quiet_on: |
        Document read(InputStream body) {
          var factory = DocumentBuilderFactory.newInstance();
          factory.setFeature(NO_DOCTYPE, true);
          return factory.newDocumentBuilder().parse(body);
        }

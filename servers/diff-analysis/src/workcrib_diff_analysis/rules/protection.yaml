defaults: {topic: security, severity: high}
rules:
  tls-unverified:
    title: The server's certificate is not checked.
    reason: Anyone on the way can pose as the server, and read or change the traffic.
    fix: Keep the check on. For a private authority, trust its certificate.
    python:
      hint: 'verify\w*\s*=\s*False|CERT_NONE|_create_unverified|check_hostname'
      match:
        any:
          - {kind: keyword_argument, regex: '^(verify(_ssl|_certs)?\s*=\s*False|cert_reqs\s*=\s*ssl\.CERT_NONE)$'}
          - {kind: assignment, regex: '^[\w.]+\.(verify\s*=\s*False|verify_mode\s*=\s*ssl\.CERT_NONE)$'}
          - {kind: attribute, regex: '^ssl\._create_unverified_context$'}
      aliases: [S501, S323]
      fires_on: session.get(url, verify=False, timeout=5)
      quiet_on: session.get(url, verify="ca.pem", timeout=5)
    javascript:
      hint: 'rejectUnauthorized|NODE_TLS_REJECT|strictSSL'
      match:
        any:
          - {kind: pair, regex: '^.?(rejectUnauthorized|strictSSL).?:\s*false$'}
          - {kind: assignment_expression, regex: '^process\.env\W+NODE_TLS_REJECT_UNAUTHORIZED\W*=\s*.?0.?$'}
      fires_on: 'const agent = new https.Agent({ rejectUnauthorized: false });'
      quiet_on: 'const agent = new https.Agent({ rejectUnauthorized: true });'
    go:
      hint: InsecureSkipVerify
      match:
        any: [{kind: keyed_element}, {kind: assignment_statement}]
        regex: '^[\w.]*InsecureSkipVerify\s*[:=]\s*true$'
      fires_on: 'config := &tls.Config{InsecureSkipVerify: true}'
      quiet_on: 'config := &tls.Config{InsecureSkipVerify: options.Insecure}'
    java:
      hint: 'HostnameVerifier|HOSTNAME_VERIFIER|checkServerTrusted|TrustAllStrategy|InsecureTrust'
      match:
        any:
          - kind: method_declaration
            all: [{has: {field: name, regex: '^checkServerTrusted$'}}, {has: {field: body, regex: '^\{\s*(//.*\s*)*\}$'}}]
          - kind: method_invocation
            all: [{has: {field: name, regex: '[hH]ostnameVerifier$'}}, {has: {field: arguments, regex: '->\s*true|Noop|ALLOW_ALL'}}]
          - {kind: field_access, regex: '^(TrustAllStrategy|InsecureTrustManagerFactory)\.INSTANCE$'}
      fires_on: connection.setHostnameVerifier((host, session) -> true);
      quiet_on: connection.setHostnameVerifier((host, session) -> host.equals(expected));

  old-tls:
    severity: medium
    title: A broken version of TLS is allowed.
    reason: SSL, TLS 1.0 and TLS 1.1 have known attacks.
    fix: Require TLS 1.2 or later.
    python:
      hint: PROTOCOL_
      match: {kind: attribute, regex: '^ssl\.PROTOCOL_(SSLv[23]|TLSv1|TLSv1_1)$'}
      fires_on: context = ssl.SSLContext(ssl.PROTOCOL_TLSv1)
      quiet_on: context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    javascript:
      hint: TLSv1
      match: {kind: pair, regex: '^(minVersion|secureProtocol):\s*.TLSv1(\.1|(_1)?_method)?.$'}
      fires_on: 'tls.connect({ minVersion: "TLSv1" });'
      quiet_on: 'tls.connect({ minVersion: "TLSv1.2" });'
    go:
      hint: MinVersion
      match: {kind: keyed_element, regex: '^MinVersion:\s*tls\.Version(SSL30|TLS1[01])$'}
      fires_on: 'config := &tls.Config{MinVersion: tls.VersionTLS10}'
      quiet_on: 'config := &tls.Config{MinVersion: tls.VersionTLS12}'
    java:
      call: 'SSLContext\.getInstance'
      arguments: '"(SSLv[23]|TLSv1|TLSv1\.1)"'
      fires_on: SSLContext.getInstance("TLSv1");
      quiet_on: SSLContext.getInstance("TLSv1.3");

  ssh-any-host:
    title: Any SSH host key is accepted.
    reason: Anyone on the way can pose as the host.
    fix: Check the key against known_hosts.
    python:
      call: '\.set_missing_host_key_policy'
      arguments: AutoAddPolicy|WarningPolicy
      aliases: [S507]
      fires_on: client.set_missing_host_key_policy(paramiko.AutoAddPolicy())
      quiet_on: client.set_missing_host_key_policy(paramiko.RejectPolicy())
    go:
      call: 'ssh\.InsecureIgnoreHostKey'
      fires_on: config.HostKeyCallback = ssh.InsecureIgnoreHostKey()
      quiet_on: config.HostKeyCallback = ssh.FixedHostKey(key)

  weak-hash:
    severity: medium
    title: MD5 or SHA-1 is used.
    reason: Collisions can be made for both, and both are far too quick for passwords.
    fix: Use SHA-256, or Argon2 or scrypt for passwords. A mere checksum may stay.
    python:
      ruff: [S324]
      fires_on: digest = hashlib.md5(password).hexdigest()
      quiet_on: digest = hashlib.md5(body, usedforsecurity=False).hexdigest()
    javascript:
      call: '\.createHash|createHash'
      arguments: '(?i)^\(.(md[45]|sha-?1)\b'
      fires_on: crypto.createHash("md5").update(password);
      quiet_on: crypto.createHash("sha256").update(body);
    go:
      call: '(md5|sha1)\.(New|Sum)'
      fires_on: digest := md5.Sum(password)
      quiet_on: digest := sha256.Sum256(body)
    java:
      call: 'MessageDigest\.getInstance|DigestUtils\.(md[25]|sha1)\w*|Hashing\.(md5|sha1)'
      match: {regex: '(?i)"(MD[25]|SHA-?1)"|\.(md[25]|sha1)\w*\('}
      fires_on: MessageDigest.getInstance("MD5");
      quiet_on: MessageDigest.getInstance("SHA-256");

  weak-cipher:
    title: A broken cipher or the ECB mode is used.
    reason: DES and RC4 can be broken, and ECB shows which blocks of the text are equal.
    fix: Use AES-GCM or ChaCha20-Poly1305, with a new nonce for each message.
    python:
      hint: 'DES|ARC[24]|Blowfish|ECB'
      match: {kind: attribute, regex: '^((DES3?|ARC[24]|Blowfish)\.new|AES\.MODE_ECB|modes\.ECB|algorithms\.(TripleDES|ARC4|Blowfish))$'}
      aliases: [S304, S305]
      fires_on: cipher = AES.new(key, AES.MODE_ECB)
      quiet_on: cipher = AES.new(key, AES.MODE_GCM)
    javascript:
      call: '(\w+\.)?createCipher(iv)?'
      arguments: '(?i)^\(.(des|rc[24]|bf|[\w-]+-ecb)\b'
      fires_on: crypto.createCipheriv("aes-128-ecb", key, null);
      quiet_on: crypto.createCipheriv("aes-256-gcm", key, nonce);
    go:
      call: '(des|rc4)\.New(TripleDES)?Cipher'
      fires_on: block, err := des.NewCipher(key)
      quiet_on: block, err := aes.NewCipher(key)
    java:
      call: 'Cipher\.getInstance'
      arguments: '"(DES|RC[24]|Blowfish|AES"|AES/ECB)'
      fires_on: Cipher.getInstance("AES/ECB/PKCS5Padding");
      quiet_on: Cipher.getInstance("AES/GCM/NoPadding");

  short-key:
    severity: medium
    title: An RSA key has fewer than 2,048 bits.
    reason: Such keys are within reach of factoring.
    fix: Use 3,072 bits, or an elliptic curve.
    arguments: '\b(512|768|1024)\b'
    python:
      call: 'rsa\.generate_private_key|RSA\.generate'
      aliases: [S505]
      fires_on: key = RSA.generate(1024)
      quiet_on: key = RSA.generate(3072)
    javascript:
      call: '(\w+\.)?generateKeyPair(Sync)?'
      fires_on: 'generateKeyPairSync("rsa", { modulusLength: 1024 });'
      quiet_on: 'generateKeyPairSync("rsa", { modulusLength: 3072 });'
    go:
      call: 'rsa\.GenerateKey'
      fires_on: key, err := rsa.GenerateKey(rand.Reader, 1024)
      quiet_on: key, err := rsa.GenerateKey(rand.Reader, 3072)
    java:
      call: '\w*([gG]en|kpg)\w*\.initialize'
      fires_on: generator.initialize(1024);
      quiet_on: generator.initialize(3072);

  guessable-secret:
    severity: medium
    tests: skip
    title: A secret is made with a generator that can be predicted.
    reason: A few outputs give away the generator's state, and so every later secret.
    python:
      call: 'random\.(random|randint|randrange|choices?|getrandbits|sample)'
      match:
        inside:
          stopBy: end
          any: [{kind: assignment}, {kind: function_definition}]
          regex: &secret-name '(?i)^(def )?[\w.]*(token|secret|password|nonce|salt|otp|session_?id|api_?key)\s*[:=(]'
      aliases: [S311]
      fix: Use the secrets module.
      fires_on: reset_token = str(random.getrandbits(64))
      quiet_on: delay = random.random()
    javascript:
      call: 'Math\.random'
      match: {inside: {stopBy: end, any: [{kind: variable_declarator}, {kind: assignment_expression}, {kind: pair}], regex: *secret-name}}
      fix: Use crypto.randomUUID or crypto.getRandomValues.
      fires_on: const resetToken = Math.random().toString(36);
      quiet_on: const delay = Math.random() * 100;
    java:
      call: 'new Random|Math\.random'
      match:
        inside:
          stopBy: end
          any:
            - {kind: variable_declarator, regex: *secret-name}
            - {kind: method_declaration, has: &secret-maker {field: name, regex: '(?i)(token|secret|password|nonce|salt|otp|session_?id|api_?key)$'}}
      fix: Use SecureRandom.
      fires_on: long resetToken = new Random().nextLong();
      quiet_on: long delay = new Random().nextLong();
    go:
      call: 'rand\.(Int(31|63|32|64)?[nN]|Int(31|63|32|64)|Uint(32|64))'
      match:
        inside:
          stopBy: end
          any: [{kind: short_var_declaration, regex: *secret-name}, {kind: function_declaration, has: *secret-maker}]
      fix: Use crypto/rand.
      fires_on: resetToken := fmt.Sprint(rand.Int63())
      quiet_on: delay := rand.Intn(100)

  logged-password:
    severity: medium
    title: A password is written to the log.
    reason: Logs are kept for long, and read by many who may not know the password.
    fix: Leave it out of the message.
    call: '(\w+\.)?_?((?i:log|logger|logging)|slog|console)\.(?i:debug|info|warn|warning|error|trace|log|print|fatal)(f|ln)?'
    hint: '(?i)passw(or)?d'
    when: [logs_password]
    python:
      fires_on: log.info("login %s %s", user, password)
      quiet_on: log.info("password of %s has %d letters", user, len(password))
    javascript:
      fires_on: logger.info(`login ${user} ${password}`);
      quiet_on: logger.info(`new password for ${user}`);
    go:
      fires_on: log.Printf("login %s %s", user, form.Password)
      quiet_on: log.Printf("has one %t", password != "")
    java:
      fires_on: log.info("login " + user + " " + password);
      quiet_on: log.info("wrong password for {}", user);

  fixed-signing-key:
    title: Tokens are signed with a key that stands in the code.
    reason: Whoever reads the code can write a token with any claims.
    fix: Take the key from a secret store or the environment.
    tests: skip
    python:
      call: 'jwt\.(en|de)code'
      match: &second-is-text {has: {field: arguments, has: {kind: string, nthChild: 2, regex: '^["''][^"'']'}}}
      fires_on: token = jwt.encode(claims, "changeme", algorithm="HS256")
      quiet_on: token = jwt.encode(claims, key, "HS256")
    javascript:
      call: 'jwt\.(sign|verify)'
      match: *second-is-text
      fires_on: jwt.sign({ id }, "changeme");
      quiet_on: jwt.sign({ id }, process.env.KEY);

  open-cors:
    severity: medium
    title: Any site may send requests with a visitor's cookies, and read the answers.
    reason: A stranger's page can then act as whoever visits it.
    fix: List the origins that may.
    python:
      call: '\.add_middleware'
      arguments: '(?=.*allow_origins\s*=\s*\[.\*.\]).*allow_credentials\s*=\s*True'
      fires_on: app.add_middleware(CORSMiddleware, allow_origins=["*"], allow_credentials=True)
      quiet_on: app.add_middleware(CORSMiddleware, allow_origins=["*"])
    javascript:
      call: 'cors|\.enableCors'
      arguments: '(?=.*\borigin:\s*true).*\bcredentials:\s*true'
      fires_on: 'app.use(cors({ origin: true, credentials: true }));'
      quiet_on: 'app.use(cors({ origin: allowed, credentials: true }));'

  jwt-unverified:
    title: A token's signature is not checked.
    reason: Anyone can then write a token with any claims.
    fix: Verify the signature, with a fixed list of algorithms.
    python:
      call: 'jwt\.decode'
      arguments: 'verify_signature.?\s*[:=]\s*False|["'']none["'']'
      fires_on: 'claims = jwt.decode(token, options={"verify_signature": False})'
      quiet_on: claims = jwt.decode(token, key, algorithms=["RS256"])
    javascript:
      call: 'jwt\.(verify|sign)'
      arguments: 'algorithms?:[^}]*["'']none["'']'
      fires_on: 'jwt.verify(token, key, { algorithms: ["none"] });'
      quiet_on: 'jwt.verify(token, key, { algorithms: ["RS256"] });'
    go:
      hint: UnsafeAllowNone
      match: {kind: selector_expression, regex: '^jwt\.UnsafeAllowNoneSignatureType$'}
      fires_on: key := jwt.UnsafeAllowNoneSignatureType
      quiet_on: method := jwt.SigningMethodRS256

  debug-server:
    title: The web server runs in debug mode.
    reason: Its error page lets any visitor run code.
    fix: Take the setting from the environment, and leave it off by default.
    python:
      call: 'app(lication)?\.run'
      arguments: '\bdebug\s*=\s*True'
      aliases: [S201]
      fires_on: app.run(debug=True)
      quiet_on: app.run(debug=settings.DEBUG)

  csrf-off:
    severity: medium
    title: Protection against forged requests is turned off.
    reason: Another site can then act with a visitor's cookies.
    fix: Keep it on wherever cookies authenticate.
    java:
      call: '\.csrf\(\)\.disable|\.csrf'
      match: {regex: 'csrf\((\)\s*\.disable\(\)|[^()]*(::disable|\.disable\(\))\))$'}
      fires_on: http.csrf().disable();
      quiet_on: http.csrf().ignoringRequestMatchers("/hooks");

  world-writable:
    severity: medium
    title: A file is made writable by everyone.
    reason: Any user of the machine can then replace what it holds.
    fix: Use 0600 or 0644, and 0755 for a program or a folder.
    arguments: '\b0o?[67][67][67]\b'
    python:
      call: '\.chmod'
      aliases: [S103]
      fires_on: os.chmod(path, 0o777)
      quiet_on: os.chmod(path, 0o755)
    javascript:
      call: '\.chmod(Sync)?'
      fires_on: fs.chmodSync(path, 0o777);
      quiet_on: fs.chmodSync(path, 0o755);
    go:
      call: '\.Chmod'
      fires_on: err := os.Chmod(path, 0777)
      quiet_on: err := os.Chmod(path, 0755)

  racy-temp-file:
    severity: medium
    title: tempfile.mktemp names a file without making it.
    reason: Another process can put a link at that name first.
    fix: Use NamedTemporaryFile or mkstemp.
    python:
      ruff: [S306]
      fires_on: path = tempfile.mktemp()
      quiet_on: handle, path = tempfile.mkstemp()

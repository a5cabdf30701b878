"""A bare hunk may begin and end anywhere. Each marked line is added alone, in every context."""

import pytest

PYTHON = '''\
"""A shop.

Never call this:
eval(text)  # quiet
It is unsafe.
"""
import os


class Shop:
    @cached
    def load(
        self,
        blob,
    ) -> None:
        try:
            if blob:
                first = 1
            elif other:
                self.cart = pickle.loads(blob)  # py-unsafe-deserialization
            else:
                second = [
                    1,
                    eval(blob),  # py-eval
                    3,
                ]
        except OSError:
            os.system("rm " + blob)  # py-command-injection
        finally:
            reply = session.get(
                url,
                verify=False,  # py-tls-unverified
                timeout=3,
            )
        return reply
'''
JAVASCRIPT = """\
/**
 * Never call this:
 * eval(text) // quiet
 * It is unsafe.
 */
class Shop {
  async load(id) {
    try {
      const agent = new Agent({
        keepAlive: true,
        rejectUnauthorized: false, // js-tls-unverified
        timeout: 3,
      });
      items.forEach((item) => {
        eval(item); // js-eval
      });
    } catch (error) { // quiet
      report(error);
    }
    try {
      save();
    } catch (error) {} // js-swallowed-error
  }
}
"""
GO = """\
package shop

func load(name string) error {
	client := &http.Transport{
		TLSClientConfig: &tls.Config{
			ServerName: name,
			InsecureSkipVerify: true, // go-tls-unverified
			MinVersion: tls.VersionTLS12,
		},
	}
	if err != nil { // quiet
		return err
	} else {
		db.Query("SELECT id FROM users WHERE name = '" + name + "'") // go-sql-injection
	}
	return nil
}
"""
JAVA = """\
class Shop {
  void load(String name) {
    try {
      open(
          name,
          Cipher.getInstance("DES"), // java-weak-cipher
          3);
    } catch (IOException e) { // quiet
      Runtime.getRuntime().exec("rm " + name); // java-command-injection
    }
  }
}
"""


@pytest.mark.parametrize("context", [1, 2, 3, 5, 8])
@pytest.mark.parametrize(
    ("extension", "text"),
    [("py", PYTHON), ("js", JAVASCRIPT), ("ts", JAVASCRIPT), ("go", GO), ("java", JAVA)],
    ids=lambda value: value[:4],
)
def test_a_hunk_is_judged_as_the_whole_file_would_be(crib, diff_of, extension, text, context):
    lines, diff, expected = text.splitlines(keepends=True), "", set()
    for at, line in enumerate(lines):
        if "  # " in line or " // " in line:
            path, rule = f"{at}.{extension}", line.split()[-1]
            diff += diff_of(path, "".join(lines[:at] + lines[at + 1 :]), text, context)
            expected |= {(path, rule, at + 1)} if rule != "quiet" else set()
    findings = crib.items("analyze-diff", diff=diff, minSeverity="low")
    assert {(each["file"], each["rule"], each["line"]) for each in findings} == expected


def test_an_import_in_one_hunk_holds_in_the_next(found, diff_of):
    middle = "x = 1\n" * 20
    diff = diff_of("a.py", middle, f"from pickle import loads\n{middle}loads(x)\n")
    assert found(diff=diff) == [("py-unsafe-deserialization", 22)]

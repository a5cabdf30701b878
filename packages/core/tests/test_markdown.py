from workcrib_core import markdown


def test_words_do_not_become_markup():
    assert markdown.text("# Hi\n<b> [a](b)\n```") == "\\# Hi\n\\<b> \\[a](b)\n\\`\\`\\`"


def test_a_line_has_no_breaks_and_no_emphasis():
    assert markdown.line("**a**\n\n_b_ snake_case") == r"\*\*a\*\* \_b\_ snake_case"

"""The input, in a real terminal."""

import re


def test_the_preview_follows_the_input(tutor):
    screen = tutor("swap")
    screen.type("x.flatten()")
    screen.see("→ shape (6,)   int64   cpu")
    screen.type(".float()")
    screen.see("→ shape (6,)   float32   cpu")
    screen.press("C-c")
    screen.type("sum(i for i in range(10 ** 12))")
    screen.see("10 ** 12))", without="→")


def test_completion_and_signatures(tutor):
    screen = tutor("swap")
    screen.type("x.unsq\t")
    screen.see(">>> x.unsqueeze ", "unsqueeze  unsqueeze_")
    screen.type("(")
    screen.see("unsqueeze(dim)")
    screen.type("0).sum(0, keep\t")
    screen.see("sum(0, keepdim=")


def test_enter_opens_lines_until_the_answer_is_finished(tutor):
    screen = tutor("swap")
    screen.enter("rows = []", "for i in range(3):", "rows.append(x[:, i])")
    screen.see("...     rows.append(x[:, i])", "Enter end block")
    screen.enter("", "torch.stack(")
    screen.type("rows)")
    screen.see("... torch.stack(", "Enter grade")
    screen.press("Enter")
    screen.see("Correct:")


def test_a_line_that_gives_none_opens_another(tutor):
    screen = tutor("swap")
    screen.enter("[].sort()")
    screen.see("│  ... ", without="Not yet")
    screen.type("x")
    screen.press("M-Enter")
    screen.enter("x.T")
    screen.see("Correct:  [].sort() ; x ; x.T")


def test_enter_twice_grades_from_the_middle_of_an_answer(tutor):
    screen = tutor("swap")
    screen.paste("y = x.T + 1\nz = y")
    screen.press("Up", "End", "BSpace", "0", "Left")
    screen.see("y = x.T + 0", "Enter twice grades")
    screen.press("Enter", "Enter")
    screen.see("Correct:  y = x.T + 0 ; z = y")


def test_code_is_highlighted_and_brackets_are_matched(tutor):
    screen = tutor("swap")
    screen.type("q(w[71])")
    screen.see(">>> q(w[71])")
    typed = screen.screen("-e").split(">>>")[1].splitlines()[0]
    assert re.search(r"m\(.*w\[\x1b\[[\d;]+m71.*m\)", typed), typed


def test_history_and_search(tutor):
    screen = tutor("swap")
    screen.enter("x + 111", "x + 222")
    screen.type("half")
    screen.press("Up", "Up")
    screen.see(">>> x + 111")
    screen.press("Down", "Down")
    screen.see(">>> half")
    screen.press("C-c", "C-d")
    screen.see("saved")
    later = tutor("swap")
    later.press("C-r", "1", "1")
    later.see("Search earlier inputs: 11", ">>> x + 111")
    later.press("Enter", "Enter")
    later.see("Not yet:  x + 111")


def test_readline_keys(tutor):
    screen = tutor("swap")
    screen.type("one two three")
    screen.press("C-w", "C-a", "C-y", "Space", "M-f", "M-d", "C-e", "!")
    screen.see(">>> three one !")
    screen.press("C-u", "C-_")
    screen.type("?")
    screen.see(">>> three one !?")
    screen.press("C-t", "C-h", "M-b", "C-d", "C-f", "C-f", "C-b", "C-k", "C-l", "C-e", "#")
    screen.see(">>> three n# ")
    screen.press("Enter", "C-p")
    screen.see("Error:", ">>> three n#")
    screen.press("C-n")
    screen.see("Error:", without=">>> three")


def test_a_paste_never_runs_and_keeps_its_indentation(tutor):
    screen = tutor("swap")
    screen.paste("if True:\n\ty = x.T\ny\n")
    screen.see("...     y = x.T", "... y", without="Correct")
    screen.press("Enter")
    screen.see("Correct:")


def test_prompts_and_curly_quotes_are_mended_on_request(tutor):
    screen = tutor("swap")
    screen.paste(">>> torch.einsum(“ij->ji”, x)")
    screen.see("Python's prompt", "Enter mend")
    screen.press("Enter")
    screen.see('│  >>> torch.einsum("ij->ji", x)', without="Correct")
    screen.press("C-c")
    screen.type("x.to(‘cpu’).T")
    screen.see("curly quotes")
    screen.press("Enter", "Enter")
    screen.see("Correct:  x.to('cpu').T")


def test_ctrl_c_stops_running_code_and_never_quits(tutor):
    screen = tutor("swap")
    screen.enter(":play", "open_loop = 0")
    screen.see(">>> open_loop = 0")
    screen.enter("sum(1 for i in range(10 ** 15))")
    screen.wait_for_running_code()
    screen.press("C-c")
    screen.see("Stopped.")
    screen.press("C-c")
    screen.see("To quit, press Ctrl-D")


def test_what_code_prints_stays_text(tutor):
    screen = tutor("swap")
    screen.enter(r"print('\x1b[2J\x1b]0;title\x07\0after')")
    screen.see(r"printed  \x1b[2J\x1b]0;title\x07\x00after", "Swap the rows")

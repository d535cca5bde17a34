"""Pages, exercises and verdicts, in a real terminal."""

import pytest
from terminal import LESSON


def test_the_first_run_opens_the_first_lesson_and_the_next_the_map(tutor):
    first = tutor(lessons=None)
    first.see("╭─ First tensors", "Enter go on")
    first.press("Enter", "C-d")
    first.see("Your progress is saved")
    second = tutor(lessons=None)
    second.see("Welcome back", "Creating tensors", ">  1 First tensors")
    second.press("PgDn")
    second.see("12 Joining and splitting ░")
    second.press("PgUp", "Enter")
    second.see("First tensors /", " 1 of ")


def test_a_page_runs_its_demo_and_echoes_the_last_value(tutor):
    page = tutor()
    page.see("A tensor is a grid", ">>> print(t + 10)", "tensor([10, 11, 12])", "tensor([0, 2, 4])")
    page.enter("t - 1")
    page.see("Playground", "tensor([-1,  0,  1])")


@pytest.mark.parametrize("size", [(80, 24), (140, 45)])
def test_a_wrong_answer_then_a_right_one(tutor, size):
    screen = tutor("swap", size=size)
    screen.see("x = [[1, 2, 3],", "shape (2, 3)   int64   cpu", without="_rows")
    screen.enter("x.view(3, -1)")
    screen.see("Not yet:", "✓ shape (3, 2)", "✓ dtype int64", "✓ device cpu", "✗ values: 4 of 6 differ")
    screen.see("[[1 , 2*],", "[[1 , 4*],", "view only cuts the same order anew.")
    screen.enter("x.T")
    screen.see("Correct:", "only the strides change", "Another way  x.transpose(0, 1)")
    screen.press("Enter")
    screen.see("What comes out?", "✓>····")


def test_a_hidden_case_shows_its_input(tutor):
    screen = tutor("swap")
    screen.enter("torch.tensor([[1, 4], [2, 5], [3, 6]])")
    screen.see("not for a hidden one", "shape (4, 3)", "[10, 11, 12]]", "Swap the rows")


def test_an_error_points_at_its_span_and_output_is_shown(tutor):
    screen = tutor("swap")
    screen.enter("print('so far');", "x + x.view(5)")
    screen.see("2 │ x + x.view(5)", "        ^^^^^^^^^", "RuntimeError: shape '[5]'", "printed  so far")


def test_the_cause_stays_in_sight_beside_a_long_message_or_a_hidden_input(tutor):
    screen = tutor("dice-without-sixes", lessons=None)
    screen.enter("torch.randint(1, 7, n)")
    screen.see("TypeError: randint()", "the middle is left out", without="PgDn")
    screen.enter(":go words-as-rows", "sentences.view(-1, 3)")
    screen.see("not for a hidden one", "Read the size from the shape")


def test_a_large_tensor_folds_around_the_first_difference(tutor):
    screen = tutor("big")
    screen.enter("y = cube * 2", "y[11, 17, 23] = -5", "y")
    screen.see("values: 1 of 24000 differ", "-5*", "27806*", "only [11, ")


def test_looking_is_no_failed_try(tutor):
    screen = tutor("swap")
    screen.enter("x.shape")
    screen.see("Just looking:", "torch.Size([2, 3])", without="Not yet")
    screen.enter(":review")
    screen.see("Nothing is due")


def test_hints_come_one_by_one_and_the_answer_queues_a_review(tutor):
    screen = tutor("swap")
    screen.press("F2")
    screen.see("Hint 1 of 2", "change places", without="transposing")
    screen.enter(":hint")
    screen.see("Hint 2 of 2", "transposing")
    screen.enter(":answer")
    screen.see("A solution", "│  x.T ")
    screen.enter(":skip", ":review")
    screen.see("review 1 of 1", "Swap the rows")
    screen.enter("x.T", "")
    screen.see("The review is over", "What comes out?")
    screen.enter(":review")
    screen.see("Nothing is due")


def test_a_prediction_is_never_spoilt(tutor):
    screen = tutor("guess")
    screen.type("v.sum().item()")
    screen.see("v = torch.tensor([20, 30, 27])", ">>> v.sum().item()", without="→")
    for keys, sign in [("Enter", "Type the result itself"), ("F3", "give the result away")]:
        screen.press(keys)
        assert "77" not in screen.see(sign)
    screen.enter("76")
    assert "77" not in screen.see("Not yet:  76")
    screen.enter(":answer")
    screen.see("It gives  77")


def test_a_choice(tutor):
    screen = tutor("pick")
    screen.see("1)  x.view(-1)", "2)  x.clone()")
    screen.enter("1")
    screen.see("not the right option")
    screen.enter("2")
    screen.see("Correct:  2")


def test_a_starter_is_mended_in_place(tutor):
    screen = tutor("mend")
    screen.see("w.grad = [1., 1.]", ">>> (w ** 2).sum().backward()", "type a new answer over it")
    screen.press("Home")
    screen.enter("w.grad = None")
    screen.press("End", "Enter", "Enter")
    screen.see("Correct:")


def test_a_new_answer_replaces_the_starter_and_looking_brings_it_back(tutor):
    screen = tutor("mend")
    screen.enter("w.shape")
    screen.see("Just looking:  w.shape", ">>> (w ** 2).sum().backward()")
    screen.type(".x")
    screen.see(">>> (w ** 2).sum().backward().x")
    screen.press("C-c")
    screen.enter(":reset", "w.grad = None", "(w ** 2).sum().backward()", "")
    screen.see("Correct:  w.grad = None ; (w")


@pytest.mark.parametrize(
    "line", ["torch.manual_seed(0)", "torch.nn.Linear(1, 1).eval()", "x.detach().view(-1).sub_(0)"]
)
def test_a_call_made_for_its_effect_opens_a_new_line(tutor, line):
    screen = tutor("swap")
    screen.enter(line, "x.T")
    screen.see(f"Correct:  {line}")


@pytest.mark.parametrize(
    ("lines", "signs"),
    [
        (["x.T.clone().add_(0)"], ["Correct:"]),
        (["x +* 2"], ["Error:", "SyntaxError"]),
        (["while True: pass", ""], ["Stopped:", "ran for too long"]),
        (["torch.zeros(10 ** 6, 10 ** 6)"], ["Stopped:", "too much memory"]),
        (["import pandas", ""], ["Cannot be judged:", "pandas"]),
        (["# later"], ["There is no answer"]),
        (["hint"], ["A command starts with a colon: :hint"]),
    ],
)
def test_each_kind_of_reply(tutor, lines, signs):
    screen = tutor("swap")
    screen.enter(*lines)
    screen.see(*signs)


def test_a_random_answer_is_judged_by_its_distribution(tutor):
    screen = tutor("dice-without-sixes", lessons=None)
    screen.press("Enter")
    screen.see("Not yet:", "run many times", "expected, for example")
    screen.enter("6 - torch.randint(6, (n,))")
    screen.see("Correct:")


def test_the_simulated_gpu_is_labelled(tutor):
    screen = tutor("move")
    screen.enter("t.cuda()")
    screen.see("✓ device cuda:0 (simulated)", "GPU: simulated")


def test_a_handout_has_no_solution_to_reveal(tutor, tensortutor, tmp_path):
    assert tensortutor("release", LESSON, "-o", "out").returncode == 0
    screen = tutor("swap", lessons=next((tmp_path / "out").glob("*.json")))
    screen.enter(":answer")
    screen.see("holds no solutions")
    screen.enter("x.T")
    screen.see("Correct:", without="Another way")
    screen.enter(":go pick", "1")
    screen.see("Recorded:")


def test_the_playground_keeps_its_variables_and_settings_to_itself(tutor):
    screen = tutor("swap")
    screen.press("F4")
    screen.enter("x.zero_()", "kept = 41", "torch.set_default_dtype(torch.float64)")
    screen.press("F4")
    screen.enter("x.T * torch.ones(1)")
    screen.see("dtype float32, not int64", "x = [[1, 2, 3],")
    screen.press("F4")
    screen.enter("kept + 1, x.sum().item(), torch.ones(1).dtype")
    screen.see("(42, 0, torch.float64)")


def test_output_wraps_between_words_and_its_end_stays_in_sight(tutor):
    screen = tutor("swap")
    screen.enter(":play", "print('\\n' * 30, '  ' + 'abcdefghi ' * 8 + 'end' + '!')")
    screen.see("│     abcdefghi end!")
    screen.type("x.\t")
    screen.see("abs_", "end!", without="PgDn")
    screen.press("C-c")
    screen.enter(":up")
    screen.see("PgDn for more", without="end!")
    screen.enter(":down", ":down")
    screen.see("end!")
    screen.enter(":back")
    screen.see("Swap the rows")


def test_a_given_function_outlives_its_exercise_in_the_playground(plainly, tmp_path):
    path = tmp_path / "lesson.json"
    path.write_text(
        LESSON.read_text().replace("t = torch.ones(2)", "t = torch.ones(2); f = lambda n: 9 // n")
    )
    output = plainly(":play", ":go swap", ":play", "f(2) + 100", "f(0)", at="move", lessons=path)
    assert "104" in output
    assert "ZeroDivisionError" in output


def test_the_map_and_find_lead_anywhere(tutor):
    screen = tutor()
    screen.press("F5")
    screen.see("Basics", "0/6", "One step of each kind.")
    screen.press("Right", "Down", "Down", "Enter")
    screen.see("What comes out?")
    screen.enter(":find gradient")
    screen.see("Places that mention gradient: 1")
    screen.press("Enter")
    screen.see("Mend the code")
    screen.enter(":prev")  # Typed after the starter.
    screen.see("Which one copies?")
    screen.enter(":skp")
    screen.see("Did you mean :skip?")


def test_help_on_the_keys_and_on_an_operation(tutor):
    screen = tutor("swap")
    screen.press("F1")
    screen.see("Keys and commands", "PgDn for more")
    screen.press("PgDn")
    screen.see("Looking is free", "PgUp")
    screen.enter(":help transpose")
    screen.see("Tensor.transpose", "transpose(dim0, dim1)", "torch.transpose")
    screen.enter(":help tranpsose")
    screen.see("Did you mean transpose?")


def test_korean(tutor):
    screen = tutor("swap", "--lang", "ko")
    screen.see("둘러보기 / 행을 열로", "F2 힌트")
    screen.type("x.T  # 전치")
    screen.press("BSpace", "Left")
    screen.see("# 전 ")
    assert screen.fact("cursor_x") == str(len("│  >>> x.T  # "))
    screen.press("Enter")
    screen.see("정답:", "✓ 모양 (3, 2)")


def test_a_saved_lesson_reloads_and_loses_nothing(tutor, tmp_path):
    path = tmp_path / "lesson.json"
    path.write_text(LESSON.read_text())
    screen = tutor("swap", lessons=path)
    screen.enter("x.T")
    screen.type("x.perm")
    screen.see("Correct:", ">>> x.perm")
    path.write_text(LESSON.read_text().replace('"hints"', '"hnits"'))
    screen.see("The lesson has problems", "hnits", ">>> x.perm")
    path.write_text(LESSON.read_text().replace("Swap the", "Exchange the").replace("A tour", "A trip"))
    screen.see("Exchange the rows", "reloaded", ">>> x.perm", "✓·····", without="has problems")

#include <string.h>

#include "runtime/file.h"
#include "tests/support/suite.h"
#include "tui/panels/panels.h"

enum { WIDTH = 74, HEIGHT = 14 }; /* What an 80x24 terminal leaves. */

static const struct {
    const char *earlier, *code;
    Panel best;
    const char *shown;
} typical[] = {
    {"x = torch.ones(2, 3); v = torch.ones(2)", "x + v", PANEL_SHAPES,
     "RuntimeError: The size of tensor a (3) must match the size of tensor b (2)\n"
     "at non-singleton dimension 1\n"
     "\n"
     "             dim 0   dim 1\n"
     "x   (2, 3)     2       3\n"
     "v   (2,)       ·       2\n"
     "               ✓       ✗\n"
     "\n"
     "Shapes line up from the right.\n"
     "Two sizes fit if they are equal, or if one is 1 or missing.\n"
     "Is v meant to have one value for each row? Then it needs the shape (2, 1).\n"},
    {"x = torch.arange(3).view(3, 1); v = torch.tensor([1, 2, 3])", "x - v", PANEL_SHAPES,
     "                  dim 0   dim 1\n"
     "x        (3, 1)     3     1 → 3\n"
     "v        (3,)     · → 3     3\n"
     "                    ✓       ✓\n"
     "result   (3, 3)     3       3\n"
     "\n"
     "x, repeated    v, repeated    result\n"
     "[[0, 0, 0],    [[1, 2, 3],    [[-1, -2, -3],\n"
     " [1, 1, 1],     [1, 2, 3],     [ 0, -1, -2],\n"
     " [2, 2, 2]]     [1, 2, 3]]     [ 1,  0, -1]]\n"
     "\n"
     "Shapes line up from the right. A size that is 1 or missing is repeated.\n"
     "Every input was repeated, so the result is larger than any of them.\n"},
    {"a = torch.ones(5, 1, 2, 3); b = torch.ones(4, 3, 6)", "a @ b", PANEL_SHAPES,
     "                        batch   batch   rows   inner   columns\n"
     "a        (5, 1, 2, 3)     5     1 → 4    2       3\n"
     "b        (4, 3, 6)      · → 5     4              3        6\n"
     "                          ✓       ✓              ✓\n"
     "result   (5, 4, 2, 6)     5       4      2                6\n"
     "\n"
     "The inner sizes match, and are summed away. The others make the result.\n"},
    {"x = torch.ones(5, 4); layer = torch.nn.Linear(3, 2)", "layer(x)", PANEL_SHAPES,
     "RuntimeError: mat1 and mat2 shapes cannot be multiplied (5x4 and 3x2)\n"
     "\n"
     "                    rows   inner   columns\n"
     "x          (5, 4)    5       4\n"
     "weight.T   (3, 2)            3        2\n"
     "                             ✗\n"
     "\n"
     "Each row of x, of length 4, is paired with each column of weight.T, of\n"
     "length 3. These inner sizes must be equal.\n"},
    {"x = torch.ones(3, 4)", "x[0] = torch.ones(3)", PANEL_SHAPES,
     "RuntimeError: The expanded size of the tensor (4) must match the existing\n"
     "size (3) at non-singleton dimension 0.  Target sizes: [4].  Tensor sizes:\n"
     "[3]\n"
     "\n"
     "                       dim 0\n"
     "x[0]            (4,)     4\n"
     "torch.ones(3)   (3,)     3\n"
     "                         ✗\n"
     "\n"
     "Shapes line up from the right.\n"
     "The first is fixed: a size under it must match it, or be 1 or missing.\n"},
    {"a = torch.ones(2, 3); b = torch.zeros(2, 1)", "torch.cat([a, b], dim=1)", PANEL_JOINING,
     "                  dim 0   dim 1\n"
     "a        (2, 3)     2       3     → result[:, 0:3]\n"
     "b        (2, 1)     2       1     → result[:, 3:4]\n"
     "                    ✓\n"
     "result   (2, 4)     2       4\n"
     "\n"
     "[[1., 1., 1., 0.],    from  [[a, a, a, b],\n"
     " [1., 1., 1., 0.]]           [a, a, a, b]]\n"
     "\n"
     "cat adds up the sizes along dim 1. All other sizes must match.\n"},
    {"a = torch.ones(2, 3); b = torch.zeros(2, 1)", "torch.cat([a, b])", PANEL_JOINING,
     "RuntimeError: Sizes of tensors must match except in dimension 0. Expected\n"
     "size 3 but got size 1 for tensor number 1 in the list.\n"
     "\n"
     "             dim 0   dim 1\n"
     "a   (2, 3)     2       3\n"
     "b   (2, 1)     2       1\n"
     "                       ✗\n"
     "\n"
     "cat adds up the sizes along dim 0. All other sizes must match.\n"},
    {"a = torch.ones(3); b = torch.zeros(2, 3)", "torch.cat([a, b])", PANEL_JOINING,
     "RuntimeError: Tensors must have same number of dimensions: got 1 and 2\n"
     "\n"
     "a   (3,)     ndim 1\n"
     "b   (2, 3)   ndim 2\n"
     "\n"
     "cat needs inputs that all have the same number of dimensions.\n"},
    {"a = torch.tensor([1, 2])", "torch.stack([a, a * 10], 1)", PANEL_JOINING,
     "                     dim 0   new\n"
     "A: a        (2,)       2      ·    → result[:, 0]\n"
     "B: a * 10   (2,)       2      ·    → result[:, 1]\n"
     "                       ✓\n"
     "result      (2, 2)     2      2\n"
     "\n"
     "[[ 1, 10],    from  [[A, B],\n"
     " [ 2, 20]]           [A, B]]\n"
     "\n"
     "stack lines up inputs of equal shape along a new dim 1.\n"},
    {"rgb = torch.ones(8, 3, 4, 4); depth = torch.zeros(8, 1, 4, 4)", "torch.cat([rgb, depth], 1)",
     PANEL_JOINING,
     "                        dim 0   dim 1   dim 2   dim 3\n"
     "rgb      (8, 3, 4, 4)     8       3       4       4     → result[:, 0:3]\n"
     "depth    (8, 1, 4, 4)     8       1       4       4     → result[:, 3:4]\n"
     "                          ✓               ✓       ✓\n"
     "result   (8, 4, 4, 4)     8       4       4       4\n"
     "\n"
     "result[0, :, 0, :]\n"
     "[[1., 1., 1., 1.],    from  [[r, r, r, r],\n"
     " [1., 1., 1., 1.],           [r, r, r, r],\n"
     " [1., 1., 1., 1.],           [r, r, r, r],\n"
     " [0., 0., 0., 0.]]           [d, d, d, d]]\n"
     "\n"
     "cat adds up the sizes along dim 1. All other sizes must match.\n"},
    {"x = torch.arange(1, 7).view(2, 3)", "y = x[:, 1]\ny[0] = 9", PANEL_MEMORY,
     "position    0     1     2     3     4     5\n"
     "         ┌─────┬─────┬─────┬─────┬─────┬─────┐\n"
     "storage  │  1  │  9* │  3  │  4  │  5  │  6  │\n"
     "         └─────┴─────┴─────┴─────┴─────┴─────┘  shape   stride  offset\n"
     "x         [0,0] [0,1] [0,2] [1,0] [1,1] [1,2]   (2, 3)  (3, 1)  0\n"
     "y                [0]               [1]          (2,)    (3,)    1\n"
     "\n"
     "One storage: writing to y[0] also changes x[0, 1].\n"
     "y is not contiguous: it reads the positions 1 4.\n"
     "A star marks a value that y[0] = 9 changed.\n"},
    {"x = torch.arange(1, 7).view(2, 3)", "x.T.view(6)", PANEL_MEMORY,
     "RuntimeError: view size is not compatible with input tensor's size and\n"
     "stride (at least one dimension spans across two contiguous subspaces). Use\n"
     ".reshape(...) instead.\n"
     "\n"
     "position    0     1     2     3     4     5\n"
     "         ┌─────┬─────┬─────┬─────┬─────┬─────┐\n"
     "storage  │  1  │  2  │  3  │  4  │  5  │  6  │\n"
     "         └─────┴─────┴─────┴─────┴─────┴─────┘  shape   stride  offset\n"
     "x         [0,0] [0,1] [0,2] [1,0] [1,1] [1,2]   (2, 3)  (3, 1)  0\n"
     "x.T       [0,0] [1,0] [2,0] [0,1] [1,1] [2,1]   (3, 2)  (1, 3)  0\n"
     "\n"
     "x.T is not contiguous: it reads the positions 0 3 1 4 2 5.\n"},
    {"x = torch.arange(3)", "y = x\nz = x.clone()\ny += 1\nz", PANEL_MEMORY,
     "position   0   1   2\n"
     "storage  │ 1*│ 2*│ 3*│  shape  stride  offset\n"
     "x         [0] [1] [2]   (3,)   (1,)    0\n"
     "\n"
     "position   0   1   2\n"
     "storage  │ 0 │ 1 │ 2 │  shape  stride  offset\n"
     "z         [0] [1] [2]   (3,)   (1,)    0\n"
     "\n"
     "x and y are two names for one tensor.\n"
     "A star marks a value that y += 1 changed.\n"
     "z is a copy, so writing to it leaves x as it is.\n"},
    {"x = torch.arange(1000).view(10, 100)", "x[5, 20:]", PANEL_MEMORY,
     "position   519  520  521  522  523  524  525  526  527  528  529  530\n"
     "         ┬────┬────┬────┬────┬────┬────┬────┬────┬────┬────┬────┬────┬\n"
     "storage  │ 519│ 520│ 521│ 522│ 523│ 524│ 525│ 526│ 527│ 528│ 529│ 530│ …\n"
     "         ┴────┴────┴────┴────┴────┴────┴────┴────┴────┴────┴────┴────┴\n"
     "x         5,19 5,20 5,21 5,22 5,23 5,24 5,25 5,26 5,27 5,28 5,29 5,30\n"
     "result           0    1    2    3    4    5    6    7    8    9   10\n"
     "\n"
     "         shape       stride     offset\n"
     "x        (10, 100)   (100, 1)   0\n"
     "result   (80,)       (1,)       520\n"
     "\n"
     "One storage: writing to result[0] also changes x[5, 20].\n"},
    {"x = torch.arange(4)", "a, b = x.chunk(2)\na.zero_()\na, b", PANEL_MEMORY,
     "position   0   1   2   3\n"
     "         ┌───┬───┬───┬───┐\n"
     "storage  │ 0 │ 0*│ 2 │ 3 │\n"
     "         └───┴───┴───┴───┘  shape  stride  offset\n"
     "x         [0] [1] [2] [3]   (4,)   (1,)    0\n"
     "a         [0] [1]           (2,)   (1,)    0\n"
     "b                 [0] [1]   (2,)   (1,)    2\n"
     "\n"
     "One storage: writing to a[0] also changes x[0].\n"
     "A star marks a value that a.zero_() changed.\n"},
    {"a = np.arange(4)", "b = a[::-1]\nb[0] = 9\nb", PANEL_MEMORY,
     "position   0   1   2   3\n"
     "         ┌───┬───┬───┬───┐\n"
     "storage  │ 0 │ 1 │ 2 │ 9*│\n"
     "         └───┴───┴───┴───┘  shape  stride  offset\n"
     "a         [0] [1] [2] [3]   (4,)   (1,)    0\n"
     "b         [3] [2] [1] [0]   (4,)   (-1,)   3\n"
     "\n"
     "One storage: writing to b[0] also changes a[3].\n"
     "b is not contiguous: it reads the positions 3 2 1 0.\n"
     "A star marks a value that b[0] = 9 changed.\n"},
    {"w = torch.ones(4, requires_grad=True).view(2, 2)", "w.sum().backward()\nw.grad", PANEL_GRAPH,
     "                                 made by        value         gradient\n"
     "w.sum()                          SumBackward0   4             1\n"
     "└─ w = ….view(2, 2)              ViewBackward0  all 1         all 1\n"
     "   └─ torch.ones(4, requires_g…  leaf           [1, 1, 1, 1]  [1, 1, 1, 1]\n"
     "\n"
     "Each leaf's gradient is added to its .grad.\n"
     "w is not a leaf, so its gradient passes through and is not kept.\n"},
    {"w = torch.tensor(2., requires_grad=True); x = torch.tensor(3.)",
     "loss = (w * x + 1) ** 2\nloss.backward()", PANEL_GRAPH,
     "                          made by        value   gradient\n"
     "loss = (w * x + 1) ** 2   PowBackward0   49      1\n"
     "└─ w * x + 1              AddBackward0   7       14         = 1 * 2 * 7\n"
     "   └─ w * x               MulBackward0   6       14\n"
     "      ├─ w                leaf           2       42         = 14 * 3\n"
     "      └─ x                not tracked    3       ·\n"
     "\n"
     "Each leaf's gradient is added to its .grad: w.grad.\n"},
    {"w = torch.tensor([2., 3.], requires_grad=True)", "y = w * 2\ny *= w\n(y + y.detach()).sum().backward()",
     PANEL_GRAPH,
     "                        made by       value     gradient\n"
     "(y + y.detach()).sum()  SumBackward0  52        1\n"
     "└─ y + y.detach()       AddBackward0  [16, 36]  [1, 1]\n"
     "   ├─ y *= w            MulBackward0  [8, 18]   [1, 1]\n"
     "   │  ├─ y = w * 2      MulBackward0  [4, 6]    [2, 3]\n"
     "   │  │  └─ w           leaf          [2, 3]    [8, 12]  sum over its uses\n"
     "   │  └─ w              as above\n"
     "   └─ y.detach()        not tracked   [8, 18]   ·         cut by detach\n"
     "      └─ y *= w         as above\n"
     "\n"
     "No gradient flows through a cut to what is under it.\n"
     "Each leaf's gradient is added to its .grad: w.grad.\n"},
    {"w = torch.ones(2, requires_grad=True)", "torch.tensor(w.sum().item()).backward()", PANEL_GRAPH,
     "RuntimeError: element 0 of tensors does not require grad and does not have\n"
     "a grad_fn\n"
     "\n"
     "                               made by        value\n"
     "torch.tensor(w.sum().item())   not tracked    2\n"
     "└─ w.sum().item()              not tracked    2        cut by item\n"
     "   └─ w.sum()                  SumBackward0   2\n"
     "      └─ w                     leaf           [1, 1]\n"
     "\n"
     "No gradient flows through a cut to what is under it.\n"},
    {"w = torch.tensor(2., requires_grad=True)", "for _ in range(3):\n    (w ** 2).backward()", PANEL_GRAPH,
     "         made by        value   gradient\n"
     "w ** 2   PowBackward0   4       1\n"
     "└─ w     leaf           2       4          = 1 * 2 * 2\n"
     "\n"
     "Each leaf's gradient is added to its .grad: w.grad.\n"
     "When the code ends, w.grad is 12.\n"
     "This step runs more than once. The picture is of turn 1.\n"},
    {"w = torch.tensor(1., requires_grad=True)", "y = w\nfor _ in range(10):\n    y = y * 2\ny.backward()",
     PANEL_GRAPH,
     "                             made by        value   gradient\n"
     "y                            MulBackward0   1024    1\n"
     "└ (a step)                   MulBackward0           2\n"
     "  └ (a step)                 MulBackward0           4\n"
     "    └ (a step)               MulBackward0           8\n"
     "      └ (a step)             MulBackward0           16\n"
     "        └ (a step)           MulBackward0           32\n"
     "          └ (a step)         MulBackward0           64\n"
     "            └ … more steps\n"
     "              └ w            leaf           1       1024\n"
     "\n"
     "Each leaf's gradient is added to its .grad: w.grad.\n"},
    {"img = torch.zeros(2, 3, 4, dtype=torch.uint8)", "img.transpose(1, 2).reshape(2, -1).float().mean(1)",
     PANEL_TRACE,
     "img                (2, 3, 4)   uint8\n"
     ".transpose(1, 2)   (2, 4, 3)   uint8     view   dims 1 and 2 swapped\n"
     ".reshape(2, -1)    (2, 12)     uint8     copy   -1 became 12\n"
     ".float()           (2, 12)     float32   copy\n"
     ".mean(1)           (2,)        float32   new    dim 1 averaged away\n"},
    {"x = torch.ones(3, 4)", "x.unsqueeze(0)\nx.view(5, -1)", PANEL_TRACE,
     "RuntimeError: shape '[5, -1]' is invalid for input of size 12\n"
     "\n"
     "x               (3, 4)      float32\n"
     ".unsqueeze(0)   (1, 3, 4)   float32   view   result not kept\n"
     "x.view(5, -1)   ✗ 12 is no multiple of 5\n"},
    {"x = torch.ones(2)", "for _ in range(2):\n    x = x.cuda() * 2", PANEL_TRACE,
     "x                  (2,)   float32   cpu\n"
     ".cuda()            (2,)   float32   cuda:0   copy\n"
     "x = x.cuda() * 2   (2,)   float32   cuda:0   new\n"
     "\n"
     "A step that repeats with the same shape is shown once.\n"},
};

START_TEST(the_best_panel_shows_what_happened)
{
    tt_cuda_mode = TT_CUDA_SIMULATED;
    const Pictures *pictures =
        pictures_take(&(PanelSubject){.earlier = typical[_i].earlier, .code = typical[_i].code});
    ck_assert_int_eq(best_panel(pictures), typical[_i].best);
    ck_assert_str_eq(lines_text(panel_lines(pictures, typical[_i].best, WIDTH, HEIGHT)), typical[_i].shown);
}
END_TEST

static const char *const pictureless[] = {"1 + 1", "print('x')", "x = (", "nothing_here"};

START_TEST(code_without_tensors_has_no_panel)
{
    ck_assert_int_eq(best_panel(pictures_take(&(PanelSubject){.code = pictureless[_i]})), PANEL_COUNT);
}
END_TEST

/* At the usual width, a line that ends in an ellipsis was cut as a last resort. A storage may go on. */
static bool was_cut(const Line *line)
{
    const char *text = tt_substring(line->bytes, line->length);
    return line->width == WIDTH && tt_ends_with(text, "…") && !tt_ends_with(text, " …");
}

static void expect_tidy_panels(const PanelSubject *subject)
{
    static const struct {
        int width;
        Language language;
        bool is_ascii;
    } looks[] = {{WIDTH, TT_ENGLISH}, {WIDTH, TT_KOREAN}, {34, TT_ENGLISH, true}, {34, TT_KOREAN}};

    const PoolMark mark = tt_pool_mark();
    const Pictures *pictures = pictures_take(subject);
    for (Panel panel = 0; panel < PANEL_COUNT; panel++)
        for (size_t i = 0; i < TT_COUNT(looks) && panel_applies(pictures, panel); i++) {
            tt_language = looks[i].language;
            lines_are_ascii = looks[i].is_ascii;
            const Lines *lines = panel_lines(pictures, panel, looks[i].width, HEIGHT);
            bool is_tidy =
                lines->count > 0 && lines_width(lines) <= looks[i].width && *panel_caption(pictures, panel);
            for (int row = 0; row < lines->count; row++)
                is_tidy &= lines->items[row].length == 0 || !was_cut(&lines->items[row]);
            for (const char *byte = lines_text(lines); looks[i].is_ascii && *byte; byte++)
                is_tidy &= (unsigned char)*byte < 0x80 || strchr(subject->code, *byte);
            if (!is_tidy)
                ck_abort_msg("%s\n%.3000s", subject->code, lines_text(lines));
        }
    tt_language = TT_ENGLISH;
    lines_are_ascii = false;
    tt_pool_release(mark);
}

static void expect_tidy_answer(Exercise *exercise, const char *code)
{
    const PoolMark mark = tt_pool_mark();
    const Verdict *verdict = judge(exercise, &(Answer){code});
    expect_tidy_panels(&(PanelSubject){exercise, verdict->deciding, .code = code, .verdict = verdict});
    tt_pool_release(mark);
}

enum { COURSE_SHARES = 8 };

START_TEST(every_answer_of_the_course_is_drawn)
{
    tt_cuda_mode = TT_CUDA_SIMULATED;
    const Course *course = course_load(NULL);
    for (int i = _i; i < course->exercises.count; i += COURSE_SHARES) {
        Exercise *exercise = course->exercises.items[i];
        if (exercise->kind != EXERCISE_CHOICE)
            expect_tidy_panels(&(PanelSubject){exercise, .code = exercise->solution.text});
        for (int m = 0; exercise->kind == EXERCISE_CODE && m < exercise->mistakes.count; m++)
            expect_tidy_answer(exercise, exercise->mistakes.items[m].answer.text);
    }
}
END_TEST

static void delete_json(void *json)
{
    cJSON_Delete(json);
}

START_TEST(every_common_mistake_is_drawn)
{
    tt_cuda_mode = TT_CUDA_SIMULATED;
    cJSON *mistakes = cJSON_Parse(tt_read_file("tests/data/mistakes.json")->bytes);
    tt_defer(delete_json, mistakes);
    ck_assert_int_gt(cJSON_GetArraySize(mistakes), 0);
    for (const cJSON *mistake = mistakes->child; mistake; mistake = mistake->next)
        expect_tidy_panels(&(PanelSubject){.earlier = cJSON_GetObjectItem(mistake, "setup")->valuestring,
                                           .code = cJSON_GetObjectItem(mistake, "wrong")->valuestring});
}
END_TEST

static const char *const awkward[] = {
    "torch.zeros(0, 3).T + torch.zeros(3, 1)",
    "torch.tensor(1.).view(()) * torch.tensor(2.)",
    "torch.cat([torch.tensor(1), torch.tensor(2)])",
    "torch.stack([torch.tensor(1), torch.tensor(2)], -1)",
    "torch.stack([torch.ones(2)], 9)",
    "torch.cat([torch.zeros(0), torch.zeros(0)])",
    "torch.cat([torch.zeros(0), torch.ones(2, 2), torch.zeros(2, 0)], 1)",
    "torch.cat([])",
    "torch.dstack([torch.tensor(1), torch.ones(1)])",
    "torch.stack([torch.ones(2) * i for i in range(300)])",
    "torch.stack([torch.ones([1] * 15)] * 2).squeeze() + torch.ones([1] * 15 + [2])",
    "torch.ones([1, 2] * 7) + torch.ones([2, 1] * 6)",
    "torch.ones(1).expand(10**6, 10**6)[5:]",
    "torch.ones(2).expand(-1, -1, -7)",
    "torch.arange(50).as_strided((4, 4, 4), (5, 3, 2), 1)",
    "x = torch.ones(4); y = x.view(torch.uint8); y += 1; x.view(torch.float64)",
    "x = torch.ones(4); y = x[2:]; x.resize_(100).zero_(); x.t_().unsqueeze_(0); y",
    "x = torch.ones(4); x.data = torch.ones(2, 2); del x",
    "a = np.ones((2, 2)); a += np.ones(2); a *= 2; a @ a",
    "torch.ones(2).view(2**62, 2**62)",
    "a = np.arange(6).reshape(2, 3); b = a[::-1].T; b[0] = 1; np.concatenate([a, a], axis=None) + b.sum()",
    ("가나다 = torch.ones(2, 2); 아주_길고_긴_이름을_가진_텐서_변수 = 가나다.T; 가나다 + "
     "아주_길고_긴_이름을_가진_텐서_변수[0]"),
    "torch.ones(len('`\\x1b[2J`'), 2).T[:, None].view(-1)",
    "w = torch.ones(2, requires_grad=True); y = w\nfor _ in range(3000): y = y + y * w\ny.sum().backward()",
    "w = torch.ones(600, requires_grad=True); sum(w[:40]).backward()",
    ("w = torch.ones(4, requires_grad=True); y = w * 1; y[1:].mul_(2); a, b = y.chunk(2); (a * "
     "b).max(0).values.backward()"),
    "w = torch.ones(0, requires_grad=True); w.sum().backward(); torch.autograd.backward([w.sum(), w.mean()])",
    ("w = torch.ones(2, requires_grad=True); g, = torch.autograd.grad((w ** 3).sum(), w, create_graph=True); "
     "g.sum().backward()"),
    "w = torch.ones(2, requires_grad=True)\nwith torch.no_grad(): v = w[0]\n(v * w).sum().backward()",
    "x = torch.ones(2)\nwhile True: x = x + 1\n",
};

START_TEST(awkward_runs_are_drawn)
{
    Exercise *exercise = course_find(course_load("tests/tui/lesson.json"), "swap"); /* For its budget. */
    expect_tidy_panels(&(PanelSubject){exercise, .code = awkward[_i]});
}
END_TEST

static void draw_everything(void *unused)
{
    expect_tidy_panels(&(PanelSubject){.earlier = "w = torch.ones(2, requires_grad=True)",
                                       .code = "y = torch.cat([w, w])[1:]; (y * y).sum().backward(); y"});
}

START_TEST(running_out_of_memory_loses_nothing)
{
    draw_everything(NULL);
    int failures = 0;
    for (int64_t nth = 1, unused = 0; unused == 0; nth += 1 + nth / 16) {
        tt_fail_allocation(nth);
        const Error *error = tt_try(draw_everything, NULL);
        unused = tt_fail_allocation(0);
        ck_assert(!error || error->kind == TT_MEMORY_ERROR);
        failures += error != NULL;
    }
    tt_language = TT_ENGLISH;
    lines_are_ascii = false;
    ck_assert_int_gt(failures, 0);
}
END_TEST

TEST_SUITE(panels)
{
    ADD_TABLE_TEST(the_best_panel_shows_what_happened, typical);
    ADD_TABLE_TEST(code_without_tensors_has_no_panel, pictureless);
    tcase_add_loop_test(tests, every_answer_of_the_course_is_drawn, 0, COURSE_SHARES);
    tcase_add_test(tests, every_common_mistake_is_drawn);
    ADD_TABLE_TEST(awkward_runs_are_drawn, awkward);
    tcase_add_test(tests, running_out_of_memory_loses_nothing);
}

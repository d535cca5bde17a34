/* Spaced review: an exercise that went wrong comes back, at longer and longer intervals, until it sticks. */
#include <string.h>
#include <time.h>

#include "runtime/memory.h"
#include "tui/actions.h"

enum { DAY = 24 * 60 * 60 };
static const int days_until_review[] = {1, 3, 10}; /* After each clean review. One more, and it is learnt. */

void note_slip(Tutor *tutor)
{
    /* After a pass, what the learner tries or asks for is curiosity. */
    if (tutor->visit.has_passed)
        return;
    tutor->visit.has_slipped = true;
    progress_set_review(tutor->progress, open_exercise(tutor), 0, time(NULL));
}

void note_pass(Tutor *tutor)
{
    const Exercise *exercise = open_exercise(tutor);
    const size_t round = (size_t)progress_record(tutor->progress, exercise)->review_round;
    const bool counts = tutor->review.count > 0 && !tutor->visit.has_passed;
    tutor->visit.has_passed = true;
    if (!counts || progress_record(tutor->progress, exercise)->review_due > time(NULL))
        return;
    if (tutor->visit.has_slipped)
        progress_set_review(tutor->progress, exercise, 0, time(NULL) + DAY);
    else if (round < TT_COUNT(days_until_review))
        progress_set_review(tutor->progress, exercise, round + 1,
                            time(NULL) + days_until_review[round] * DAY);
    else
        progress_set_review(tutor->progress, exercise, 0, 0);
}

static int64_t due_of(const Tutor *tutor, const Exercise *exercise)
{
    return progress_record(tutor->progress, exercise)->review_due;
}

int due_reviews(const Tutor *tutor, Exercise **first)
{
    const int64_t now = time(NULL);
    int count = 0;
    for (int i = 0; i < tutor->course->exercises.count; i++) {
        Exercise *exercise = tutor->course->exercises.items[i];
        if (due_of(tutor, exercise) == 0 || due_of(tutor, exercise) > now)
            continue;
        int place = count < REVIEW_LENGTH ? count : REVIEW_LENGTH;
        for (; place > 0 && due_of(tutor, first[place - 1]) > due_of(tutor, exercise); place--)
            if (place < REVIEW_LENGTH)
                first[place] = first[place - 1];
        if (place < REVIEW_LENGTH)
            first[place] = exercise;
        count++;
    }
    return count;
}

void start_review(Tutor *tutor)
{
    Review review = {.resume_at = tutor->review.count > 0 ? tutor->review.resume_at : tutor->visit.at};
    const int due = due_reviews(tutor, review.queue);
    if (due == 0)
        tt_raise(TT_VALUE_ERROR, "%s", _("Nothing is due for review. What you get wrong comes back here."));
    review.count = due < REVIEW_LENGTH ? due : REVIEW_LENGTH;
    tutor->review = review;
    visit_step(tutor, bookmark_of(tutor->course, review.queue[0]));
}

void go_along_review(Tutor *tutor, int direction)
{
    Review *review = &tutor->review;
    review->done = review->done + direction < 0 ? 0 : review->done + direction;
    if (review->done < review->count) {
        visit_step(tutor, bookmark_of(tutor->course, review->queue[review->done]));
        return;
    }
    go_to(tutor, review->resume_at);
    notify(tutor, "%s", _("The review is over, and you are back where you were."));
}

/* The language of the interface. Translations are gettext catalogues, in po/. */
#pragma once

typedef enum { TT_ENGLISH, TT_KOREAN, TT_LANGUAGE_COUNT } Language;

extern Language tt_language;

/* "en" or "ko". */
const char *tt_language_code(Language language);

/* The message in tt_language, or as it is where it has no translation. Never raises. */
const char *tt_translate(const char *message) __attribute__((format_arg(1)));

/* NOLINTNEXTLINE(bugprone-reserved-identifier): gettext's usual name. */
#define _(message) tt_translate(message)
/* Marks a message in a table, to be translated where it is used. */
#define N_(message) message

/* Where Java's BreakIterator ends a sentence and a word, in every language but Thai. */
#pragma once

#include "base/reader.h"

/* Each takes the next from valid UTF-8, which is not at its end. */
Reader breaks_take_sentence(Reader *text);

/* A run of spaces is a word too, and so is each mark of punctuation. */
Reader breaks_take_word(Reader *text);

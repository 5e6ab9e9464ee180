/* The rows of word2vec.c's text and binary vector files, a buffer at a time. */
#ifndef W2V_VECTOR_FILE_H
#define W2V_VECTOR_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    W2V_ROWS_OK,
    W2V_TOO_FEW_FIELDS,
    W2V_TOO_MANY_NUMBERS,
    W2V_NOT_A_NUMBER,
    W2V_UNCLEAR_KEY /* a binary row reads about as well with a space in its key as without */
} w2v_row_fault;

typedef struct {
    /* The caller sets these. */
    size_t size, room; /* the numbers in a row, and the most rows to read */
    void *vectors;     /* receives room x size numbers */
    bool doubles;      /* whether those are doubles rather than floats */
    int64_t *keys;     /* receives room x 2 offsets: where each key starts and ends in the buffer */

    /* Reading sets these. */
    size_t rows, consumed;         /* the whole rows that were read, and the offset at which to go on */
    size_t fault_start, fault_end; /* with W2V_NOT_A_NUMBER, the offsets of the faulty field */
} w2v_rows;

/* Read the lines that end in a newline, up to the first faulty one. Blank lines are passed over. A key comes with
 * any white space around it, apart from the one character that separates it from its vector. */
w2v_row_fault w2v_read_text_rows(const char *buffer, size_t length, w2v_rows *rows);

/* Read whole rows of floats, with or without a newline between them. Finding the end of a key takes a look at the
 * bytes beyond its row, so the rows near the buffer's end are left unless `is_last` says that the file ends there. */
w2v_row_fault w2v_read_binary_rows(const char *buffer, size_t length, bool is_last, w2v_rows *rows);

/* Write `rows` rows to `buffer`, and return the number of bytes written. Key i, with its separator, is
 * keys[ends[i - 1] .. ends[i]). The buffer needs room for the keys, for W2V_LONGEST_DECIMAL + 1 bytes for each
 * number, and for a newline for each row. */
size_t w2v_write_rows(char *buffer, const char *keys, const int64_t *ends, const float *vectors, size_t rows,
                      size_t size, bool binary, bool newlines);

#endif
